import json
import logging
import random
from itertools import count, islice
from pathlib import Path

import pytest
from rich.cells import cell_len

from crawlbeat.entrypoints.cli.layout import record_lines, table_lines
from crawlbeat.entrypoints.cli.output import Output
from crawlbeat.entrypoints.logs import configure_logging

HOSTILE = "\x1b[2J\x1b]0;title\x07\x9b31m\r\u202e[red]:smile:"
OBEYED = set("\x1b\x07\x9b\r\u202e")


def test_crawled_text_stays_text():
    row = {"name": HOSTILE + "\nforged", HOSTILE: {"deep": [HOSTILE]}}
    for lines in (list(table_lines([row], list(row), None)), list(record_lines(row))):
        assert len(lines) == 2
        assert not (OBEYED | {"\n"}) & set("".join(lines))
        assert "[red]:smile:" in "".join(lines)


def test_errors_stay_text(cli):
    for arguments in (["extract", f"./{HOSTILE}"], [HOSTILE], ["items", f"--{HOSTILE}"]):
        done = cli(*arguments)
        assert (done.code, OBEYED & set(done.err)) == (2, set())


def test_logs_are_json_with_ids_and_without_credentials(cli, capsys):
    configure_logging("info")
    try:
        raise ValueError(f"redis://:tiger@broker/0 {HOSTILE}")
    except ValueError:
        message = "GET /sign-in/link?token=tiger Bearer tiger eyJtiger.b.c"
        logging.getLogger("crawlbeat.x").exception(message, extra={"run": "r1", "task": "t1"})
    line = capsys.readouterr().err
    entry = json.loads(line)
    assert (entry["run"], entry["task"], entry["level"]) == ("r1", "t1", "error")
    assert "tiger" not in line
    assert not OBEYED & set(entry["exception"])


def test_a_table_fits_its_terminal_and_never_cuts_an_id():
    chance = random.Random(1)
    for room in range(40, 160, 3):
        rows = [
            {"id": "f" * 36, "price": "1299.50"}
            | {
                key: "".join(chance.choices("a 가🎒", k=chance.randrange(90)))
                for key in ("name", "url")
            }
            for _ in range(5)
        ]
        lines = list(table_lines(rows, ("id", "name", "price", "url"), room))
        assert max(map(cell_len, lines)) <= room
        assert all(line.startswith("f" * 36) for line in lines[1:])


def test_a_url_loses_its_scheme_before_its_host():
    row = {"name": "https://long-shop.example/"}
    assert list(table_lines([row], ["name"], 20)) == ["NAME", "long-shop.example/"]


def test_a_table_starts_before_its_rows_end():
    endless = ({"name": str(number)} for number in count())
    assert list(islice(table_lines(endless, ["name"], 80), 3)) == ["NAME", "0", "1"]


@pytest.mark.parametrize("name", ["old.csv", "old.xlsx", "old.jsonl", "old.txt"])
def test_a_file_stays_as_it_was_when_writing_fails(tmp_path, name):
    def rows():
        yield from [{"name": "a"}] * 1500
        raise KeyboardInterrupt

    (file := Path(tmp_path, name)).write_text("before")
    with pytest.raises(KeyboardInterrupt):
        Output(None, file).rows(rows(), ["name"])
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "before")

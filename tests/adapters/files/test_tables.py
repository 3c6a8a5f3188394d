import csv
import io
import json
import random
from datetime import UTC, datetime
from decimal import Decimal
from itertools import count

import openpyxl
import pytest

from crawlbeat.adapters.files import tables
from crawlbeat.adapters.files.tables import stream_table, write_table

ROW = {
    "sku": "00731",
    "name": '김치, "매운맛"',
    "price": Decimal("-1299.50"),
    "at": datetime(2027, 1, 2, 9, 30, tzinfo=UTC),
    "fields": {"색": Decimal("1E+2")},
    "brand": None,
    "extra": True,
}
COLUMNS = ["sku", "name", "price", "at", "fields", "brand", "absent"]
HOSTILE = [
    "=1+1",
    "+1",
    "-1+1",
    "@SUM(A1)",
    " \t=1",
    "{=1+1}",
    "a;=1+1;",
    "a\n=1+1",
    "https://shop.example/",
    "<r><t>x</t></r></is></c><c><f>1+1</f></c><c><is><r></r>",
]


def written(rows, columns, format):
    out = io.BytesIO()
    assert write_table(iter(rows), columns, format, out) == len(rows)
    return out.getvalue()


def csv_rows(data, separator=","):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter=separator))


def sheets(data):
    return openpyxl.load_workbook(io.BytesIO(data)).worksheets


def test_csv():
    data = written([ROW], COLUMNS, "csv")
    assert data.startswith(b"\xef\xbb\xbf")
    assert csv_rows(data) == [
        COLUMNS,
        ["00731", ROW["name"], "-1299.50", "2027-01-02T09:30:00Z", '{"색":"100"}', "", ""],
    ]


def test_jsonl_holds_whole_rows():
    assert json.loads(written([ROW], ["sku"], "jsonl")) == ROW | {
        "price": "-1299.50",
        "at": "2027-01-02T09:30:00Z",
        "fields": {"색": "100"},
    }


def test_xlsx_has_text_numbers_and_dates():
    [sheet] = sheets(b"".join(stream_table([ROW], COLUMNS, "xlsx")))
    at = ROW["at"].replace(tzinfo=None)
    assert list(sheet.values) == [
        tuple(COLUMNS),
        ("00731", ROW["name"], -1299.5, at, '{"색":"100"}', None, None),
    ]


@pytest.mark.parametrize("number", ["1234567890123456789", "0.1234567890123456789", "NaN"])
def test_a_number_that_excel_would_alter_stays_text(number):
    assert sheets(written([{"n": Decimal(number)}], ["n"], "xlsx"))[0]["A2"].value == number


@pytest.mark.parametrize("text", HOSTILE)
def test_text_is_never_a_formula_or_a_link(text):
    rows, columns = [{"a": "x", text: text}], ["a", text]
    for cell in sheets(written(rows, columns, "xlsx"))[0]["B"]:
        assert (cell.value, cell.data_type, cell.hyperlink) == (text, "s", None)
    for separator in ",;":
        for row in csv_rows(written(rows, columns, "csv"), separator):
            assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)


def test_any_text_is_written_and_none_reaches_a_terminal_as_a_code():
    rng, controls = random.Random(1), "\0\x1b\x7f\x85\x9b"
    letters = [*controls, *'\u2028\ud800\uffff\r\n\t"\\<&,=가😀', "_x000D_"]
    rows = [{"text": "".join(rng.choices(letters, k=6))} for _ in range(1200)]
    lines = written(rows, ["text"], "jsonl").decode()
    assert [json.loads(line) for line in lines.splitlines()] == rows
    table = written(rows, ["text"], "csv")
    assert len(csv_rows(table)) == 1201
    assert not set(controls) & set(lines + table.decode())
    assert sheets(written(rows, ["text"], "xlsx"))[0].max_row == 1201


def test_text_is_cut_to_what_a_cell_holds():
    assert sheets(written([{"a": "😀" * 20_000}], ["a"], "xlsx"))[0]["A2"].value == "😀" * 16_383


@pytest.mark.parametrize(("rows", "sizes"), [(0, [1]), (2, [3]), (5, [3, 3, 2])])
def test_further_rows_go_on_to_another_sheet(monkeypatch, rows, sizes):
    monkeypatch.setattr(tables, "ROWS_A_SHEET", 2)
    book = [list(s.values) for s in sheets(written([{"n": n} for n in range(rows)], ["n"], "xlsx"))]
    assert [len(sheet) for sheet in book] == sizes
    assert [n for sheet in book for (n,) in sheet[1:]] == list(range(rows))


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_a_stream_starts_before_the_rows_end(format):
    chunks = stream_table(({"n": n} for n in count()), ["n"], format)
    assert b"499" in next(chunks) + next(chunks)


def test_a_failed_xlsx_leaves_nothing(tmp_path, monkeypatch):
    def rows():
        yield ROW
        raise ConnectionError

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    out = io.BytesIO()
    with pytest.raises(ConnectionError):
        write_table(rows(), COLUMNS, "xlsx", out)
    assert (out.getvalue(), list(tmp_path.iterdir())) == (b"", [])

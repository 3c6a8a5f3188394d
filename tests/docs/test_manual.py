"""The manual tells the truth: its quickstart runs, and what it names exists."""

import re
import shlex
from contextlib import ExitStack
from pathlib import Path

import pytest

from crawlbeat.entrypoints.cli.app import root
from crawlbeat.settings import Settings
from tests.support.processes import Server, crawlbeat
from tests.support.shop import Shop

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def commands_in(page):
    blocks = re.findall(r"```(?:sh|console|bash)\n(.*?)```", page.read_text(), re.S)
    lines = "\n".join(blocks).replace("\\\n", " ")
    found = re.findall(r"^(?:\$ )?(?:uv run )?crawlbeat (.*)", lines, re.M)
    return [shlex.split(line, comments=True) for line in found]


def test_the_quickstart_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CRAWLBEAT_ALLOW_NETWORKS", "127.0.0.1/32")
    monkeypatch.setenv("CRAWLBEAT_HOST_RATE", "0")
    with Shop(products=3) as shop, ExitStack() as stack:
        (tmp_path / "sellers.csv").write_text(f"name,url\nOther,{shop.url}products\n")
        for words in commands_in(ROOT / "docs/quickstart.md"):
            if words == ["serve"]:
                stack.enter_context(Server())
            else:
                done = crawlbeat(*(shop.url if "shop.example" in w else w for w in words))
                assert done.returncode == 0, done.stderr
    assert (tmp_path / "catalogue.xlsx").stat().st_size > 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_their_options_exist(page):
    for words in commands_in(page):
        command = root()
        while words and hasattr(command, "get_command") and not words[0].startswith("-"):
            _, command, words = command.resolve_command(command.context_class(command), words)
        known = {"--help", *(o for p in command.params for o in (*p.opts, *p.secondary_opts))}
        own = words[: words.index("|")] if "|" in words else words
        assert {word.partition("=")[0] for word in own if word.startswith("--")} <= known


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_files_that_the_architecture_page_names_exist():
    paths = re.findall(r"`(\w[\w/]*(?:/|\.py))`", (ROOT / "docs/architecture.md").read_text())
    assert paths
    for path in paths:
        assert (ROOT / "src/crawlbeat" / path).exists() or (ROOT / path).exists(), path


def test_every_setting_is_documented():
    documented = re.findall(
        r"^\| `CRAWLBEAT_(\w+)`", (ROOT / "docs/configuration.md").read_text(), re.M
    )
    assert {name.lower() for name in documented} == set(Settings.model_fields)


def test_ci_runs_the_readmes_first_commands_as_written():
    block = re.search(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
    scripts = (ROOT / ".ci/run").read_text() + (ROOT / ".ci/demo").read_text()
    for line in block.splitlines():
        command = line.partition("#")[0].strip()
        assert re.search(rf"^[^#\n]*{re.escape(command)}( >.*)?$", scripts, re.M), command

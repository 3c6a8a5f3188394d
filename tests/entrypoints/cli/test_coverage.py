"""A crawl says how many product pages it found, read and left unread."""

import pytest

from tests.support.markup import links


@pytest.fixture
def unread(shop):
    paths = ["/products/SKU-0001", "/products/SKU-0002"]
    shop.pages |= dict.fromkeys(paths, f"<h1>Something</h1>{links('/')}")
    return [{"url": shop.url + p[1:], "reason": "no product was found on it"} for p in paths]


def test_a_crawl_that_missed_many_is_partial_and_lists_them(cli, shop, unread):
    done = cli("crawl", shop.url)
    assert done.code == 1 and len(done.out.splitlines()) == 3
    assert "Product pages: 5 found, 3 read, 2 unread." in done.err and unread[0]["url"] in done.err
    run, seller = cli("runs", "list").row, cli("sellers", "list").row
    assert (run["status"], run["error"]) == ("partial", "2 of 5 product pages went unread")
    assert run["coverage"] == seller["coverage"] == {"found": 5, "read": 3, "unread": 2}
    assert cli("runs", "show", run["id"]).row["unread"] == unread
    assert cli("sellers", "unread", shop.url).rows == unread


def test_a_seller_shows_its_last_crawl_and_a_run_its_own(cli, shop, unread):
    cli("crawl", shop.url)
    shop.pages.clear()
    assert cli("crawl", shop.url).code == 0
    assert [run["coverage"]["unread"] for run in cli("runs", "list").rows] == [0, 2]
    assert cli("sellers", "unread", shop.url).rows == []
    assert cli("changes").rows == []

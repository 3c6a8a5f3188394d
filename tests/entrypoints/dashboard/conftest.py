import pytest
from playwright.sync_api import expect, sync_playwright

from crawlbeat.adapters.http.browser import find_chromium
from crawlbeat.bootstrap import open_store
from tests.support.api import settings
from tests.support.dashboard import site_on
from tests.support.servers import absent
from tests.support.shop import Shop

PATIENCE_MS = 90_000


@pytest.fixture
def site(store):
    with site_on(store) as site:
        yield site


@pytest.fixture
def shop():
    with Shop(products=8) as shop:
        yield shop


@pytest.fixture
def live_site():
    """With an engine, on the real clock."""
    store = open_store(settings())
    with site_on(store, engine=True) as site:
        yield site
    store.close()


# Not for the session: while Playwright runs, no other test can have an event loop.
@pytest.fixture(scope="module")
def browser():
    chromium = find_chromium() or absent("Chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, live_site):
    """Signed in as the admin. An error in the console, or any request elsewhere, fails the test."""
    context = browser.new_context(base_url=live_site.url, timezone_id="Asia/Seoul")
    context.set_default_timeout(PATIENCE_MS)
    page, faults = context.new_page(), []
    page.on("console", lambda said: said.type == "error" and faults.append(said.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda sent: sent.url.startswith(live_site.url) or faults.append(sent.url))
    page.goto(live_site.link())
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("**/password")
    yield page
    context.close()
    # Chromium logs the status of a form that is shown again with its mistakes.
    assert [fault for fault in faults if "status of 422" not in str(fault)] == []

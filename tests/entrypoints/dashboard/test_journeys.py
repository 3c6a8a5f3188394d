"""What people come to do, in a real browser."""

import csv
import io
import json
from pathlib import Path

import openpyxl
from playwright.sync_api import expect

from crawlbeat.application.catalogue import queries, sellers
from crawlbeat.application.runs import runs
from tests.support.api import user_named
from tests.support.shop import Shop
from tests.support.stock import add_items
from tests.support.world import eventually

MARKUP = '<img src=x onerror="alert(1)"><b>bold</b>'


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def upload(page, content, name="sellers.csv"):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.get_by_label("Spreadsheet").set_input_files(file)


def exported(page, label):
    with page.expect_download() as download:
        follow(page, label)
    return Path(download.value.path()).read_bytes()


def watch(page, url, ending="Completed"):
    page.goto("/sellers/new")
    page.get_by_label("Shop address").fill(url)
    press(page, "Start watching")
    expect(page.get_by_role("link", name=ending)).to_be_visible()


def product_page(**product):
    markup = json.dumps({"@type": "Product", **product}).replace("<", "\\u003c")
    return f'<script type="application/ld+json">{markup}</script>'


def test_200_sellers_go_from_a_spreadsheet_to_a_chart_and_an_export(page, live_site, shop):
    def stock(price):
        for n in range(200):
            offer = {"price": price if n % 10 == 0 else "20.00", "priceCurrency": "USD"}
            shop.pages[f"/s{n}/kettle"] = product_page(
                name=f"Kettle {n}", sku=f"00{n}", offers=offer
            )

    def crawl_all(total):
        follow(page, "Schedules")
        page.get_by_label("Select all that match").check()
        press(page, "Run now")
        expect(page.get_by_role("status")).to_have_text("Started 200 schedules.")
        ended = {"status": "completed", "limit": 1000}
        eventually(lambda: len(store.read(runs.list_runs, admin, **ended)["items"]) == total, 200)

    store, admin = live_site.store, user_named(live_site.store, "admin")
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [("Name", "URL"), *((f"Shop {n}", f"{shop.url}s{n}/kettle") for n in range(200))]:
        book.active.append(row)
    book.save(file)
    stock("20.00")

    follow(page, "Later")
    follow(page, "Import a spreadsheet")
    upload(page, file.getvalue(), "sellers.xlsx")
    page.get_by_label("Weekly").check()
    press(page, "Preview")
    expect(page.get_by_text("200 sellers ready to import")).to_be_visible()
    assert store.read(sellers.list_sellers, admin)["items"] == []
    press(page, "Import")
    expect(page.get_by_role("status")).to_contain_text("200 new")
    crawl_all(200)
    stock("15.00")
    crawl_all(400)

    follow(page, "Products")
    page.get_by_role("searchbox").fill("kettle 170")
    page.keyboard.press("Enter")
    follow(page, "Kettle 170")
    expect(page.get_by_role("img", name="between $15.00 and $20.00")).to_be_visible()
    expect(page.get_by_text("−25.0%")).to_be_visible()

    follow(page, "Changes")
    rows = list(csv.DictReader(io.StringIO(exported(page, "CSV").decode("utf-8-sig"))))
    assert sorted((row["seller"], row["old"], row["new"]) for row in rows) == sorted(
        (f"Shop {n}", "20.00", "15.00") for n in range(0, 200, 10)
    )
    page.get_by_label("Seller", exact=True).select_option(label="Shop 70")
    expect(page.locator("tbody tr")).to_have_count(1)
    sheet = openpyxl.load_workbook(io.BytesIO(exported(page, "Excel"))).active
    assert [row[:6] for row in sheet.values][1:] == [
        ("Shop 70", "0070", "Kettle 70", "price", 20, 15)
    ]
    assert json.loads(exported(page, "JSON Lines"))["sku"] == "0070"


def test_a_new_user_sets_a_password_and_watches_a_first_seller(page, live_site, shop):
    for label in ("New password", "The same again"):
        page.get_by_label(label).fill("a long enough password")
    press(page, "Set the password")
    press(page, "Sign out")
    page.get_by_label("E-mail address").fill("admin@crawlbeat.local")
    page.get_by_label("Password").fill("a long enough password")
    page.keyboard.press("Enter")

    page.get_by_label("Shop address").fill(shop.url)
    press(page, "Find products")
    expect(page.locator("#sample")).to_contain_text("Product 1")
    assert live_site.store.read(queries.seller_names, user_named(live_site.store, "admin")) == {}
    press(page, "Start watching")
    expect(page.get_by_role("link", name="See all 8")).to_be_visible()
    follow(page, "Overview")
    expect(page.get_by_text("Everything is working")).to_be_visible()


def test_a_spreadsheets_faults_are_named_and_its_file_stays_chosen(page, shop):
    page.goto("/sellers/import")
    upload(page, f"name,url\nGood,{shop.url}\nBad,ftp://x\nWorse,\n".encode())
    press(page, "Import")
    expect(page.locator("#preview strong")).to_have_text(["Line 3", "Line 4"])
    upload(page, f"name,url\n가게,{shop.url}\n".encode("cp949"))
    press(page, "Preview")
    expect(page.locator("#file-error")).to_contain_text("name its encoding below")
    page.get_by_label("Text encoding").select_option("cp949")
    press(page, "Import")
    expect(page.get_by_role("link", name="가게")).to_be_visible()


def test_a_schedule_explains_itself_and_keeps_what_was_typed(page, shop):
    watch(page, shop.url)
    follow(page, "Add one")
    page.get_by_label("Cron", exact=True).check()
    page.get_by_label("Cron expression").fill("30 7 * * 1")
    expect(page.locator("#firings li").first).to_contain_text("07:30")
    expect(page.locator("#firings")).to_contain_text("Asia/Seoul")
    page.get_by_label("Cron expression").fill("61 7 * * 1")
    press(page, "Create the schedule")
    expect(page.locator("#cron_expression-error")).to_contain_text("61")
    expect(page.get_by_label("Cron expression")).to_have_value("61 7 * * 1")
    page.get_by_label("Cron expression").fill("30 7 * * 1")
    press(page, "Create the schedule")
    press(page, "Pause")
    expect(page.get_by_text("Paused by a user.")).to_be_visible()
    press(page, "Resume")
    press(page, "Run now")
    expect(page.get_by_role("heading", name="Completed")).to_be_visible()


def test_a_run_is_retried_accepted_and_cancelled(page):
    with Shop(products=40, page_size=40) as shop:
        watch(page, shop.url)
        seller = page.url
        shop.misbehave = lambda path: 403 if path.endswith(("0001", "0002")) else None
        press(page, "Crawl now")
        expect(page.get_by_role("listitem").filter(has_text="such as")).to_contain_text("2 tasks")
        shop.misbehave = lambda path: None
        press(page, "Retry")
        expect(page.get_by_role("heading", name="Completed", exact=True)).to_be_visible()

        for sku in list(shop.products)[:36]:
            shop.remove(sku)
        page.goto(seller)
        press(page, "Crawl now")
        press(page, "Accept this crawl")
        expect(page.get_by_role("heading", name="Completed", exact=True)).to_be_visible()

        shop.latency = 60
        page.goto(seller)
        press(page, "Crawl now")
        expect(page.get_by_role("progressbar")).to_be_visible()
        press(page, "Cancel the run")
        expect(page.get_by_role("heading", name="Cancelled")).to_be_visible()


def test_a_workflow_is_checked_tried_and_saved(page, shop):
    page.goto("/workflows/new")
    editor = page.get_by_label("Definition")
    source = editor.input_value()
    editor.fill(source.replace("items:", "itemz:"))
    expect(page.locator("#problems")).to_contain_text("Line 11")
    expect(page.locator("#gutter .bad")).to_have_text("11")
    editor.fill(source)
    page.get_by_label("Page address").fill(f"{shop.url}products/SKU-0003")
    page.keyboard.press("Enter")
    expect(page.locator("#sample")).to_contain_text("13.99")
    assert shop.paths() == ["/robots.txt", "/products/SKU-0003"]
    press(page, "Save")
    expect(page.get_by_role("heading", name="my-shop")).to_be_visible()


def test_crawled_text_stays_text_and_fits_a_phone(page, live_site):
    store, admin = live_site.store, user_named(live_site.store, "admin")
    seller = store.write(sellers.create_seller, admin, "shop.example", MARKUP, {MARKUP: MARKUP})
    fields = {"sku": MARKUP, "name": MARKUP + "w" * 500, "url": "javascript:alert(1)", "price": "1"}
    fields |= {"image": "https://shop.example/a.png", MARKUP: MARKUP}
    (item,) = store.write(add_items, seller["id"], fields)
    page.set_viewport_size({"width": 360, "height": 700})
    for path in ("/sellers", f"/sellers/{seller['id']}", "/products", f"/products/{item.uuid}"):
        page.goto(path)
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("main img, main b:text('bold'), [href^=javascript]").count() == 0
        assert page.locator("a[href^=http]:not([rel~=noreferrer])").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_markup_from_a_shop_stays_text_in_samples_and_changes(page, shop):
    def name(text):
        shop.pages["/one/thing"] = product_page(name=text, sku="1", offers={"price": "5"})

    name('" onfocus="alert(1)" x="')
    page.goto(f"/sellers/new?url={shop.url}one/thing")
    expect(page.locator("#sample")).to_contain_text('" onfocus="alert(1)" x="')
    watch(page, f"{shop.url}one/thing")
    name("{{ 7 * 7 }} <svg onload=alert(1)")
    press(page, "Crawl now")
    follow(page, "See the changes")
    expect(page.locator("tbody")).to_contain_text("{{ 7 * 7 }}")
    assert page.locator("[onfocus], [onload]").count() == 0


def test_a_search_goes_on_through_its_windows(page, live_site, monkeypatch):
    monkeypatch.setattr(queries, "WINDOW", 10)
    store, admin = live_site.store, user_named(live_site.store, "admin")
    seller = store.write(sellers.create_seller, admin, "shop.example")
    goods = [{"sku": str(n), "name": "Needle" if n in (25, 58) else "Hay"} for n in range(75)]
    store.write(add_items, seller["id"], *goods)
    page.goto("/products?search=needle")
    expect(page.locator("tbody tr")).to_have_count(2)
    expect(page.locator("#pager a")).to_have_count(0)


def test_seeing_what_a_crawl_could_not_read_and_what_it_corrected(page, shop):
    unread = [f"/products/SKU-000{number}" for number in (1, 2)]
    shop.pages |= dict.fromkeys(unread, '<h1>Something</h1><a href="/">Home</a>')
    watch(page, shop.url, "Partial")
    expect(page.get_by_text("8 found · 6 read · 2 unread")).to_be_visible()
    expect(page.get_by_text("No product was found on it.")).to_have_count(2)
    seller = page.url
    shop.pages["/products/SKU-0003"] = product_page(
        name="Product 3", sku=MARKUP, offers={"price": 13.99}
    )
    press(page, "Crawl now")
    expect(page.get_by_text("8 found · 6 read · 2 unread")).to_be_visible()
    page.goto(seller)
    follow(page, "Product 3")
    expect(page.get_by_text(f"Sku: SKU-0003 → {MARKUP}")).to_be_visible()

"""A shop that release 0.1.0 misreads. `0.1.0.sql` is that release's database after one crawl of it.

It merged the two products that share a SKU, stored the lamp's price without tax, kept the German
pages as items of their own, and found no product on the page of the clock.
"""

from dataclasses import dataclass
from decimal import Decimal

from tests.support.markup import json_ld, product


@dataclass
class Good:
    price: str
    sku: str | None = None
    is_net: bool = False
    is_in_stock: bool = True


def goods():
    return {
        "kettle": Good("30.00", "K-1"),
        "cap": Good("25.00", "SHARED"),
        "mug": Good("10.00", "SHARED"),
        "lamp": Good("119.00", "L-1", is_net=True),
        "pen": Good("2.00"),
        "bag": Good("45.00"),
        "clock": Good("", "C-1"),
    }


def answer(goods, path):
    language, own = ("de", path[3:]) if path.startswith("/de/") else ("en", path)
    prefix, name = path.removesuffix(own), own.removeprefix("/products/")
    head = f'<html lang="{language}"><link rel="alternate" hreflang="en" href="{own}">'
    head += f'<link rel="alternate" hreflang="de" href="/de{own}">'
    menu = '<nav><a href="/">English</a><a href="/de/">Deutsch</a></nav>'
    if own == "/":
        cards = "".join(f'<li><a href="{prefix}/products/{n}">{n}</a></li>' for n in goods)
        return 200, f"{head}{menu}<h1>Shop</h1><ul>{cards}</ul>"
    if (good := goods.get(name)) is None:
        return 404, "<h1>Not found</h1>"
    title = name.title() + " (de)" * (language == "de")
    head += f"<title>{title}</title>"
    if not good.price:
        head += '<meta property="og:type" content="product">'
        return 200, f'{head}{menu}<main><h1>{title}</h1><p class="stock">Out of stock</p></main>'
    net = round(Decimal(good.price) / Decimal("1.19"), 2) if good.is_net else good.price
    data = product(title, str(net), sku=good.sku)
    data["offers"]["availability"] = "InStock" if good.is_in_stock else "OutOfStock"
    shown = f'<p class="price">€{good.price} <small>incl. VAT</small></p>'
    return 200, f"{head}{json_ld(data)}{menu}<main><h1>{title}</h1>{shown}</main>"

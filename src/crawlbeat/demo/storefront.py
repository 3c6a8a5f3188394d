"""The pages of a shop: a home page, paged listings and products marked up as JSON-LD."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from html import escape
from urllib.parse import parse_qs, quote, unquote, urlsplit

from crawlbeat.demo.server import Reply
from crawlbeat.domain.catalogue.item import Availability

_STOCK: dict[str, tuple[str, str]] = {
    Availability.IN_STOCK: ("InStock", "In stock"),
    Availability.OUT_OF_STOCK: ("OutOfStock", "Sold out"),
    Availability.PREORDER: ("PreOrder", "Pre-order"),
}

_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 62rem; margin: 0 auto; padding: 0 1.25rem }
a { color: inherit; text-decoration: none }
header, footer, nav { display: flex; justify-content: space-between; gap: 1.5rem }
header { padding: 1.25rem 0; border-bottom: 1px solid #8884 }
header > a, h1 { font-family: Georgia, serif; font-weight: 700 }
footer { margin-top: 3rem; padding: 1.25rem 0; border-top: 1px solid #8884; opacity: .7 }
h1 { font-size: 2.25rem; line-height: 1.15; margin: 2rem 0 1rem }
ul { display: grid; grid-template-columns: repeat(auto-fill, minmax(15rem, 1fr)); gap: 2rem;
     padding: 0; list-style: none }
article { display: grid; grid-template-columns: repeat(auto-fit, minmax(16rem, 1fr)); gap: 2.5rem;
          margin-top: 2.5rem }
article .price { font-size: 1.75rem }
.picture { display: grid; place-items: center; aspect-ratio: 4/3; margin-bottom: .6rem;
           border-radius: .75rem; background: hsl(var(--hue) 45% 60% / .25) }
.picture::after { content: attr(data-icon); font-size: 4.5rem }
.price { font-weight: 700; margin-right: .6rem }
.in_stock { color: #23914f } .out_of_stock { color: #d4473b } .preorder { color: #b9800c }
.button, .next, .previous { display: inline-block; padding: .6rem 1.25rem; border-radius: 2rem;
                            background: #26614a; color: #fff }
.next { margin-left: auto }
"""


@dataclass(slots=True)
class Article:
    sku: str
    name: str
    price: str | Decimal
    availability: str = Availability.IN_STOCK
    listed: bool = True  # an unlisted article keeps its page, but nothing links to it
    icon: str = "📦"

    @property
    def path(self) -> str:
        return f"/products/{quote(self.sku, safe='')}"


@dataclass(slots=True)
class Storefront:
    name: str
    articles: Mapping[str, Article]  # by SKU, in the order of the listing
    page_size: int

    def reply(self, target: str) -> Reply:
        _, _, path, query, _ = urlsplit(target)
        if path == "/":
            return self._home()
        if path == "/style.css":
            return Reply(_STYLE, content_type="text/css")
        if path == "/products":
            number = parse_qs(query).get("page", ["1"])[0]
            return self._listing(int(number)) if number.isdecimal() else self._not_found()
        article = self.articles.get(unquote(path.removeprefix("/products/")))
        return self._product(article) if article else self._not_found()

    def listed(self) -> list[Article]:
        return [article for article in list(self.articles.values()) if article.listed]

    def _home(self) -> Reply:
        return self._page(
            "Welcome",
            "<h1>Good things for the long way round</h1>"
            "<p>A few well-made goods for the trail, the camp and the kitchen table.</p>"
            '<p><a class="button" href="/products">See all products</a></p>',
        )

    def _listing(self, number: int) -> Reply:
        listed = self.listed()
        start, end = (number - 1) * self.page_size, number * self.page_size
        if number != 1 and not 0 < start < len(listed):
            return self._not_found()
        cards = "".join(
            f'<li><a class="product" href="{article.path}">{_picture(article)}'
            f"{escape(article.name)}</a><div>{_offer(article)}</div></li>"
            for article in listed[start:end]
        )
        pager = ""
        if number > 1:
            query = f"?page={number - 1}" if number > 2 else ""
            pager += f'<a class="previous" href="/products{query}">Previous</a>'
        if end < len(listed):
            pager += f'<a class="next" href="/products?page={number + 1}">Next</a>'
        return self._page(
            "All products", f"<h1>All products</h1><ul>{cards}</ul><nav>{pager}</nav>"
        )

    def _product(self, article: Article) -> Reply:
        markup = {
            "@context": "https://schema.org",
            "@type": "Product",
            "sku": article.sku,
            "name": article.name,
            "offers": {
                "@type": "Offer",
                "price": str(article.price),
                "priceCurrency": "USD",
                "availability": f"https://schema.org/{_STOCK[article.availability][0]}",
            },
        }
        script = json.dumps(markup).replace("<", "\\u003c")
        return self._page(
            article.name,
            f"<article>{_picture(article)}<div><h1>{escape(article.name)}</h1>"
            f"<p>{_offer(article)}</p><p>SKU: {escape(article.sku)}</p></div></article>"
            f'<script type="application/ld+json">{script}</script>',
        )

    def _not_found(self) -> Reply:
        return self._page("Page not found", "<h1>Page not found</h1>", 404)

    def _page(self, title: str, main: str, status: int = 200) -> Reply:
        name = escape(self.name)
        return Reply(
            '<!doctype html><html lang="en"><head><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f'<title>{escape(title)} · {name}</title><link rel="stylesheet" href="/style.css">'
            f'</head><body><header><a href="/">{name}</a>'
            f'<nav><a href="/products">All products</a></nav></header><main>{main}</main>'
            "<footer>A sample shop. Its goods are invented.</footer></body></html>",
            status,
        )


def _picture(article: Article) -> str:
    hue = zlib.crc32(article.sku.encode()) % 360
    return f'<span class="picture" style="--hue:{hue}" data-icon="{article.icon}"></span>'


def _offer(article: Article) -> str:
    return (
        f'<span class="price">${article.price}</span> '
        f'<span class="{article.availability}">{_STOCK[article.availability][1]}</span>'
    )

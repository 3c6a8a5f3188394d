"""What a generated shop answers."""

import json
from decimal import Decimal
from hashlib import md5
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from tests.simulation.shop import ORIGIN
from tests.support.markup import json_ld

DOLLARS_A_EURO = Decimal("1.1")
_TAX = Decimal("1.19")
_CENT = Decimal("0.01")
_SOFT_404 = "<title>Not found</title><h1>Sorry, we could not find that page</h1>"
_FAULTS = {
    "error": (500, "<h1>Error</h1>"),
    "missing": (404, "<h1>Not found</h1>"),
    "forbidden": (403, "<h1>Forbidden</h1>"),
    "blank": (200, ""),
    "oops": (200, "<h1>Oops</h1>"),
    "captcha": (200, '<title>Just a moment...</title><form id="challenge-form"></form>'),
}
FAULTS = list(_FAULTS)


class Pages:
    def __init__(self, shop):
        self.shop, self.traits = shop, shop.traits
        self._tokens = count(7000)

    def answer(self, url):
        """The status, and the body or the target of a redirect."""
        parts = urlsplit(url)
        query = {name: value for name, value in parse_qsl(parts.query) if name != "rid"}
        path, self.language = parts.path, "en"
        if self.shop.faults.whole_site:
            return _FAULTS[self.shop.faults.whole_site]
        if self.traits.has_languages and path.startswith("/de/"):
            path, self.language = path[3:], "de"
        if path == "/product.php":
            path += f"?id={query.get('id')}"
        self.token = next(self._tokens)
        return self._route(path, int(query.get("page", 1)))

    def etag(self, url, body):
        is_stuck = self.traits.etags == "stuck" and "/product" in url and ".json" not in url
        if self.traits.etags != "none":
            return '"1"' if is_stuck else f'"{md5(body.encode()).hexdigest()}"'
        return None

    def _route(self, path, page):
        shop, traits = self.shop, self.traits
        at = {shop.path_of(product): product for product in shop.products.values()}
        if path in at:
            return self._product(at[path])
        if path in shop.ended:
            how = shop.ended[path]
            return (200, _SOFT_404) if how == 200 else (how, "/c/kitchen")
        if path in shop.old_addresses and shop.old_addresses[path][0] in shop.products:
            id_, status = shop.old_addresses[path]
            product = shop.products[id_]
            return self._product(product) if status == 200 else (status, shop.path_of(product))
        if path == "/":
            return 200, self._home()
        if path.startswith("/c/") and path[3:] in shop.categories:
            return self._category(path[3:], page)
        if path == "/products.json" and traits.has_feed:
            return _FAULTS["forbidden"] if shop.faults.is_feed_closed else (200, self._feed(page))
        if path == "/sitemap.xml" and traits.has_sitemap:
            urls = "".join(f"<url><loc>{ORIGIN}{each}</loc></url>" for each in at)
            return 200, f"<urlset>{urls}</urlset>"
        if path.startswith("/blog/post-") and traits.has_deep_blog:
            number = int(path.rpartition("-")[2])
            older = self._link(f"/blog/post-{number + 1}", "About kettles") * (number < 15)
            return 200, self._page(path, "A post", older)
        return _FAULTS["forbidden" if path == "/trade" else "missing"]

    def _link(self, path, text):
        path = f"/de{path}" if self.language == "de" else path
        if self.traits.has_link_tokens and "/product" in path:
            path += f"{'&' if '?' in path else '?'}rid={self.token}"
        return f'<a href="{path}">{text}</a>'

    def _page(self, path, title, main, head=""):
        menu = "".join(self._link(f"/c/{name}", name) for name in self.shop.categories)
        if self.traits.has_languages:
            head += f'<link rel="alternate" hreflang="en" href="{ORIGIN}{path}">'
            head += f'<link rel="alternate" hreflang="de" href="{ORIGIN}/de{path}">'
            menu += f'<a href="{path}">English</a><a href="/de{path}">Deutsch</a>'
        return (
            f'<html lang="{self.language}"><head><title>{title} | Shop</title>{head}</head>'
            f"<body><nav>{menu}</nav><main><h1>{title}</h1>{main}</main></body></html>"
        )

    def _home(self):
        traits, main = self.traits, "<p>Welcome.</p>"
        main += self._link("/trade", "Trade") * traits.has_forbidden_link
        main += self._link("/blog/post-1", "Blog") * traits.has_deep_blog
        shopify = f'Shopify.shop = "x"; Shopify.currency = {{"active":"{self._currency}"}}'
        return self._page("/", "Shop", main, f"<script>{shopify}</script>" * traits.has_feed)

    def _category(self, name, page):
        faults, size = self.shop.faults, self.traits.page_size
        if faults.category and faults.category[:2] == (name, page):
            return _FAULTS[faults.category[2]]
        # Newest first, so that every new product pushes the others along.
        products = [p for p in reversed(self.shop.products.values()) if p.category == name]
        start = (page - 1) * size
        shown = products[start : start + size]
        if faults.is_shifted and page == 2 and shown:
            shown[0] = products[start - 1]
        cards = "".join(
            f'<li class="product">{self._link(self.shop.path_of(each), each.name)}</li>'
            for each in shown
        )
        pages = range(1, -(-len(products) // size) + 1)
        pager = "".join(self._link(f"/c/{name}?page={n}", n) for n in pages if n != page)
        return 200, self._page(f"/c/{name}", name.title(), f"<ul>{cards}</ul><div>{pager}</div>")

    @property
    def _currency(self):
        return "USD" if self.shop.faults.is_in_dollars else "EUR"

    def _amount(self, price):
        faults = self.shop.faults
        price *= DOLLARS_A_EURO if faults.is_in_dollars else 100 if faults.is_in_cents else 1
        return price.quantize(_CENT)

    def _product(self, product):
        if fault := self.shop.faults.products.get(product.id):
            return _FAULTS[fault]
        traits, path = self.traits, self.shop.path_of(product)
        name = product.name + " (deutsch)" * (self.language == "de")
        first = min(product.offers.values(), key=lambda offer: offer.price)
        sign = "$" if self.shop.faults.is_in_dollars else "€"
        is_in_stock = any(offer.in_stock for offer in product.offers.values())
        is_offered = is_in_stock or product.has_variants or not traits.drops_sold_out_offers
        main = ""
        if is_offered:
            was = f"<del>{sign}{self._amount(first.list_price)}</del> " if first.list_price else ""
            tax = " <small>incl. VAT</small>" * (traits.shown == "tax")
            main = f'<p class="price">{was}<span>{sign}{self._amount(first.price)}</span>{tax}</p>'
        main += f"<p>SKU: {product.sku}</p>" * bool(product.sku)
        main += (
            "<button>Add to cart</button>" if is_in_stock else '<p class="stock">Out of stock</p>'
        )
        head = '<meta property="og:type" content="product">'
        head += f'<meta property="og:image" content="/images/{product.id}.jpg">'
        if traits.canonical != "none":
            target = path.partition("?")[0] if traits.canonical == "without_id" else path
            head += f'<link rel="canonical" href="{ORIGIN}{target}">'
        if traits.shown != "text" and not self.shop.faults.has_no_markup:
            data = {"@type": "Product", "name": name, "sku": product.sku}
            data["offers"] = self._offers(product, path) if is_offered else None
            head += json_ld({key: value for key, value in data.items() if value})
        return 200, self._page(path, name, main, head)

    def _offers(self, product, path):
        offers = []
        for size, offer in product.offers.items():
            price = self._amount(offer.price / _TAX if self.traits.shown == "tax" else offer.price)
            stock = "InStock" if offer.in_stock else "OutOfStock"
            offers.append({"@type": "Offer", "price": str(price), "availability": stock})
            offers[-1]["priceCurrency"] = self._currency
            if product.has_variants:
                url = f"{path}{'&' if '?' in path else '?'}variant={offer.id}"
                offers[-1] |= {"name": size, "url": url, "sku": self._sku(product, size)}
        return offers

    def _sku(self, product, size):
        """Every other product's variants inherit its SKU."""
        is_own = product.sku and product.has_variants and product.id % 2
        return f"{product.sku}-{size}" if is_own else product.sku

    def _feed(self, page):
        entries = [
            {
                "id": product.id,
                "handle": product.slug,
                "title": product.name,
                "images": [{"src": f"/images/{product.id}.jpg"}],
                "variants": [
                    {
                        "id": offer.id,
                        "title": size if product.has_variants else "Default Title",
                        "sku": self._sku(product, size),
                        "price": str(self._amount(offer.price)),
                        "compare_at_price": offer.list_price
                        and str(self._amount(offer.list_price)),
                        "available": offer.in_stock,
                    }
                    for size, offer in product.offers.items()
                ],
            }
            for product in self.shop.products.values()
        ]
        return json.dumps({"products": entries[(page - 1) * 6 : page * 6]})

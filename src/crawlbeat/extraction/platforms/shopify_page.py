"""The ids that Shopify puts in a product's page."""

import re

from crawlbeat.extraction.document import HtmlDocument

ID_SPACE = "shopify"

_PRODUCT_ID = re.compile(r'var meta = \{"product":\{"id":([0-9]{1,20})')
_ONLY_VARIANT = re.compile(r'[^\[]{0,2000}"variants":\[\{"id":([0-9]{1,20}),[^{}]{0,2000}\}\]')


def is_product_page(document: HtmlDocument) -> bool:
    return "/products/" in document.url and any(
        sign in document.text for sign in ("Shopify.shop", "ShopifyAnalytics", "/cdn/shop/")
    )


def ids(document: HtmlDocument) -> tuple[str | None, str | None]:
    """The product's id, and its variant's if it has only one."""
    product = _PRODUCT_ID.search(document.text)
    if product is None:
        return None, None
    variant = _ONLY_VARIANT.match(document.text, product.end())
    return product[1], variant[1] if variant else None

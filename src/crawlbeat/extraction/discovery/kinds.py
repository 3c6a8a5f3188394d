"""The kinds of page in an automatic crawl. They are stored with known pages, so they are fixed.

A kind may be followed by a colon and a detail that its reader needs, as in `shopify:EUR`.
The detail of `page`, `section` and `item` is the crawl's `Market`.
"""

from enum import StrEnum

from crawlbeat.domain.crawling.pages import PRODUCT_PAGE, SAMPLE_PAGE


class Kind(StrEnum):
    # A whole site
    ROOT = "root"
    PLAIN_ROOT = "plain-root"  # the root again, once its bulk JSON has proved to be closed
    PAGE = "page"

    # One listing or folder
    ENTRY = "entry"
    PLAIN_ENTRY = "plain-entry"
    SECTION = "section"  # a later page of the listing, or any page in its folder
    ITEM = PRODUCT_PAGE  # a page that it lists, whose links are not followed

    ROBOTS = "robots"
    SITEMAP = "sitemap"
    GUESSED_SITEMAP = "guessed-sitemap"

    SHOPIFY = "shopify"
    WOO = "woo"
    WOO_VARIATIONS = "woo-variations"
    WOO_PRODUCT = "woo-product"
    SAMPLE = SAMPLE_PAGE

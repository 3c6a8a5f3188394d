"""What a crawl asks of a page, and what reading the page gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from crawlbeat.domain.common.codec import Stored, renamed
from crawlbeat.domain.common.urls import split_options

# The platforms' product JSON, which has more detail than pages and words it differently.
BULK_SOURCES = ("shopify", "woocommerce")
# The one key of `meta` that does not make a request a different one.
HINT = "$hint"
# In an automatic crawl, the kind of page that is read for its own product and nothing else.
PRODUCT_PAGE = "item"
# The kind of page that is read only to check bulk JSON, and says nothing of any item.
SAMPLE_PAGE = "$sample"


@dataclass(slots=True)
class Product:
    """One product or variant as one page shows it. Unread fields are absent, never None.

    `fields` holds text: sku, name, price and list_price (plain decimals such as "1299.50"),
    currency (ISO 4217), availability (a value of `Availability`), url (absolute), brand,
    gtin, mpn, image, and a recipe's own. A variant also has variant (what tells it from its
    siblings, with or without a SKU), group (the same for all of them) and group_sku (the parent's
    code).
    `sources` says for each field where it was read: json-ld, microdata, opengraph, state, text,
    shopify, woocommerce or recipe.
    """

    fields: dict[str, str]
    sources: dict[str, str] = field(default_factory=dict)
    listed: bool = False  # an entry of a listing, as opposed to a product on its own page
    # For a listed product that has a page of its own: where to ask once the listing drops it,
    # and the kind of page that is. Without them, only the listing can show that it is gone.
    home_url: str | None = None
    home_page: str | None = None
    # The platform's own id, after the name of its id space: "woocommerce:24", "product_id:28".
    shop_id: str | None = None
    # For each source that gave any: its own price, currency and availability, believed or not.
    witnesses: dict[str, dict[str, str]] = field(default_factory=dict)
    tax: str | None = None  # "gross" or "net", where the page shows which the price is
    # What else the page shows for it, but for the list price: without tax, a saving, a tier.
    amounts: list[str] = field(default_factory=list)

    @property
    def is_bulk(self) -> bool:
        return next(iter(self.sources.values()), None) in BULK_SOURCES

    @property
    def own_url(self) -> str | None:
        """Of a product that was read elsewhere: its own page, if it has one."""
        return split_options(self.fields.get("url", ""))[0] if self.is_bulk else self.home_url


@dataclass(slots=True)
class PageRequest:
    url: str
    page: str  # the kind of page, which tells the plan how to read it
    depth: int = 0
    method: str = "GET"
    body: str | None = None
    meta: dict[str, Any] = field(default_factory=dict)  # JSON values handed down by the linker
    # While `meta` is what it was at the last fetch, that reading is used and nothing is sent.
    only_if_changed: bool = False
    # Asked for only because a known item lives there. Its links are not followed.
    recheck: bool = False
    # A recheck of a page that this crawl has fetched already, before a change on it is reported.
    confirm: bool = False
    is_start: bool = False  # the crawl's start URL, or where that redirects to
    too_deep: bool = False  # past the depth cap, so it is counted and not fetched

    @staticmethod
    def upgrade(stored: Stored, written_as: int) -> Stored:
        return renamed(stored, "carry", "meta")


@dataclass(slots=True)
class Follow:
    """Pages to visit that differ only in their URL. Grouped, since pages hold hundreds."""

    page: str
    urls: list[str]  # as `urls.absolute` gives them
    deeper: bool = True  # pagination and sitemaps add no depth
    method: str = "GET"
    body: str | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    only_if_changed: bool = False
    # True for URLs that the crawl chose itself: robots.txt, its sitemaps and a platform's JSON.
    is_lookup: bool = False


@dataclass(slots=True)
class Listing:
    """Marks a page as part of a listing, so that the crawl can tell if it read all of it."""

    name: str  # the same on every page of one listing
    entries: list[str]  # an identity for each entry on this page, in order; its URL if it has one
    total: int | None = None  # how many entries the whole listing says it has
    is_last: bool = False  # every earlier page was read on the way here, and none follows
    # It may copy another page, so repeated entries do not mean a reshuffle.
    may_be_copy: bool = False


@dataclass(slots=True)
class PageReading:
    """Depends on nothing but the plan, the request's URL, page and meta, and the response."""

    products: list[Product] = field(default_factory=list)
    follow: list[Follow] = field(default_factory=list)
    listing: Listing | None = None
    needs_browser: bool = False  # an empty shell that scripts would fill
    cut_short: str | None = None  # a limit left part of the page unread; says which
    # Why it gave no item although it looks like a product's page, in words for the user.
    unread_reason: str | None = None
    # Pages that it links but the crawl does not fetch.
    mentions: list[str] = field(default_factory=list)
    language: str | None = None  # as the page declares it, in lower case: "en-gb"
    has_canonical_link: bool = False
    overrules_bulk: bool = False  # it shows a price on another tax basis than the shop's JSON
    # The shop's other languages and currencies, which are not crawled: a label such as "de" or
    # "CHF", and the URL prefix or "name=value" parameter that marks its pages ("" if none does).
    other_markets: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Seller:
    """What a workflow knows of its seller."""

    name: str
    url: str
    vars: Mapping[str, str] = field(default_factory=dict)

"""The fields that identify a product, in one form for sightings and for stored items."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from sys import intern

from crawlbeat.domain.catalogue.item import LISTING, Availability, Item
from crawlbeat.domain.common.url_keys import address_of, page_key
from crawlbeat.domain.common.urls import split_options

BULK, PAGE, LISTED = "bulk", "page", "listed"
_WORD = re.compile(r"\w+")
_NUMBER = re.compile(r"\d+")
_LONGEST = 200  # characters that are compared


@dataclass(slots=True, eq=False)
class Identity:
    """Missing text is empty."""

    address: str  # of its own page or, if it has none, of its listing
    declared: str  # the address that its page or markup declares
    shop_id: str
    variant: str
    sku: str
    gtin: str
    name: str
    seen_in: str  # BULK, PAGE or LISTED
    source: str  # of its price
    reader: int
    price: str
    has_page: bool
    group: str
    # Its page shows just this variant, and may well choose another once it is sold out.
    is_preselected: bool = False

    def has_other_id(self, other: Identity) -> bool:
        space, other_space = self.shop_id.partition(":")[0], other.shop_id.partition(":")[0]
        return bool(space) and space == other_space and self.shop_id != other.shop_id

    def has_other_sku(self, other: Identity) -> bool:
        return bool(self.sku and other.sku) and self.sku != other.sku

    def has_no_other_code(self, other: Identity) -> bool:
        return not (self.has_other_id(other) or self.has_other_sku(other))

    def is_other_choice(self, known: Identity) -> bool:
        return self.is_preselected and bool(known.variant) and self.has_other_id(known)

    def is_read_like(self, other: Identity) -> bool:
        """Whether both were read the same way, so that any difference is real."""
        is_same_source = self.source == other.source or not (self.source and other.source)
        return (self.seen_in, self.reader) == (other.seen_in, other.reader) and is_same_source


def identity_of(
    fields: Mapping[str, str],
    sources: Mapping[str, str],
    shop_id: str | None,
    seen_in: str,
    reader: int,
    own_address: str | None,
) -> Identity:
    """`own_address` is the address of its own page."""
    declared = address_of(fields["url"]) if "url" in fields else own_address or ""
    declared, options = split_options(declared)
    address = split_options(own_address)[0] if own_address and own_address != declared else declared
    return Identity(
        address,
        declared,
        shop_id or "",
        fields.get("variant") or options,
        fields.get("sku", ""),
        fields.get("gtin", ""),
        plain_name(fields.get("name")),
        seen_in,
        intern(sources.get("price", "").removeprefix(LISTING)),
        reader,
        fields.get("price", ""),
        own_address is not None,
        fields.get("group", ""),
    )


@dataclass(slots=True, eq=False)
class ItemSummary:
    """The few fields of an item that matching needs, so that a whole catalogue fits in memory."""

    id: int
    identity: Identity
    page: int | None  # the key of its own page
    listing: str | None
    recipe: int
    former_sources: tuple[str, ...]
    digest: int
    misses: int
    missed_run_id: int | None
    missed_since: float | None
    waiting_run_id: int | None  # the run that first found other variants on its page
    is_sold_out: bool
    is_stale: bool
    is_removed: bool
    is_superseded: bool
    may_be_new: bool
    first_seen_at: float
    seen_at: float

    @property
    def product(self) -> object:
        """The same for the variants of one page."""
        return self.identity.address if self.identity.has_page else self.id


def summary_of(item: Item) -> ItemSummary:
    source_request = item.source_request
    seen_in = BULK if source_request.is_bulk else LISTED if item.listed else PAGE
    own = item.own_page()
    address = address_of(own.url, own.body) if own else None
    reader = item.evidence.reader
    return ItemSummary(
        item.id,
        identity_of(item.fields, item.sources, item.shop_id, seen_in, reader, address),
        page_key(own.url, own.body) if own else None,
        source_request.listing and intern(source_request.listing),
        source_request.recipe,
        tuple(each.removeprefix(LISTING) for each in item.evidence.former_sources),
        item.digest,
        item.misses,
        item.missed_run_id,
        item.missed_since.timestamp() if item.missed_since else None,
        item.evidence.held.get("variant"),
        item.fields.get("availability") == Availability.OUT_OF_STOCK,
        item.is_stale,
        item.removed_at is not None,
        item.is_superseded,
        item.may_be_new,
        item.first_seen_at.timestamp(),
        item.seen_at.timestamp(),
    )


def plain_name(name: str | None) -> str:
    return " ".join(name.casefold().split()) if name else ""


def are_alike(one: str, other: str) -> bool:
    """Whether one plain name could be a rewording of the other. A missing name matches any."""
    if not one or not other or one == other:
        return True
    one, other = one[:_LONGEST], other[:_LONGEST]
    numbers, other_numbers = set(_NUMBER.findall(one)), set(_NUMBER.findall(other))
    if numbers - other_numbers and other_numbers - numbers:
        return False  # 256 GB is not 512 GB
    words, other_words = set(_WORD.findall(one)), set(_WORD.findall(other))
    shared = len(words & other_words)
    if shared and shared == min(len(words), len(other_words)):
        return True
    return shared * 2 > len(words | other_words) or SequenceMatcher(None, one, other).ratio() > 0.85

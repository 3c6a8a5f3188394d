"""A recipe: what each kind of page in a shop holds, and where it leads.

In a document, `as_`, `from_` and `in_` have no underscore. Field metadata states the bounds
that a document is checked against.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

Method = Literal["GET", "POST"]


@dataclass(frozen=True, slots=True)
class Selector:
    """Finds values. The parts that are given apply in the order css, attr, json, regex."""

    css: str | None = None
    attr: str | None = None
    json: str | None = None
    regex: str | None = None

    @property
    def selects(self) -> bool:
        return bool(self.css or self.attr or self.json or self.regex)


@dataclass(frozen=True, slots=True)
class Field(Selector):
    """One value of an item: the first that its selector finds, or a constant."""

    from_: Literal["item", "page", "url"] = "item"
    value: str | None = None  # a template, in which {value} is what the selector found
    map: dict[str, str] = field(default_factory=dict)
    default: str | None = None
    divide: int | None = field(default=None, metadata={"ge": 1, "le": 10**9})


@dataclass(frozen=True, slots=True)
class Items:
    """The products on a page."""

    auto: bool = False  # read them as the automatic crawl does; `fields` then override
    each: Selector | None = None
    fields: dict[str, Field] = field(default_factory=dict, metadata={"max_length": 100})
    listed: bool | None = None  # None: judged by the rest of the page's rules
    home: str | None = None  # the page that reads a listed item's own URL


@dataclass(frozen=True, slots=True, kw_only=True)
class Link(Selector):
    """Pages to visit: one for each value found."""

    as_: str
    each: Selector | None = None
    url: str | None = None
    method: Method | None = None  # None: POST if there is a body
    body: Any = None
    carry: dict[str, Field] = field(default_factory=dict, metadata={"max_length": 100})
    only_if_changed: bool = False


@dataclass(frozen=True, slots=True)
class Paginate:
    """How a listing continues: by a next link, a cursor, or a counted parameter."""

    next: Selector | None = None
    param: str | None = None
    in_: Literal["query", "body"] | None = None  # None: the body, if the request has one
    cursor: Selector | None = None
    more: Selector | None = None  # finds a true value for as long as there are more pages
    total: Selector | None = None  # entries in the whole listing
    pages: Selector | None = None  # pages in the whole listing
    size: int | None = field(default=None, metadata={"ge": 1, "le": 1_000_000})
    offset: bool = False  # the parameter counts entries, not pages
    first: int | None = field(default=None, metadata={"ge": 0, "le": 1})


@dataclass(frozen=True, slots=True)
class Page:
    """One kind of page."""

    items: Items | None = None
    follow: tuple[Link, ...] = field(default=(), metadata={"max_length": 50})
    paginate: Paginate | None = None
    render: bool | None = None  # None: as the crawl says

    def page_selectors(self) -> list[Selector]:
        """The selectors that apply to the whole page, not to one entry of it."""
        found: list[Selector | None] = []
        if self.items:
            found.append(self.items.each)
            reach = ("page",) if self.items.each else ("page", "item")
            found += [rule for rule in self.items.fields.values() if rule.from_ in reach]
        for link in self.follow:
            found.append(link.each or link)
            found += [rule for rule in link.carry.values() if rule.from_ == "page"]
        if paging := self.paginate:
            found += [paging.next, paging.cursor, paging.more, paging.total, paging.pages]
        return [selector for selector in found if selector and selector.selects]

    @property
    def is_json(self) -> bool:
        return any(selector.json and not selector.css for selector in self.page_selectors())

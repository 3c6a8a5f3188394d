"""The products on a page, each with a URL and an identity that hold from run to run."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from crawlbeat.domain.common.url_keys import canonical
from crawlbeat.domain.crawling.pages import Product
from crawlbeat.domain.workflows.recipe import Items
from crawlbeat.extraction.reading import read_products
from crawlbeat.extraction.recipe.fields import FieldReader, stored_fields
from crawlbeat.extraction.recipe.selection import ParsedPage

# Fields that a captcha or a "not found" page would lack. A name proves nothing.
_PROOF = frozenset(("sku", "price", "gtin", "availability"))


def identity(product: Product) -> str:
    """Tells the entries of one page or listing apart. Products may share a SKU or a link."""
    fields = product.fields
    parts = (fields.get("sku"), canonical(fields["url"]), fields.get("variant"), fields.get("name"))
    return " ".join(filter(None, parts))


@dataclass(frozen=True, slots=True)
class ItemReader:
    rule: Items
    listed: bool
    displayed_carry: Collection[str]

    def read(
        self, source: ParsedPage, values: Mapping[str, Any], url: str, url_is_shared: bool
    ) -> Iterator[Product]:
        """`url` is for items without one of their own; other pages share it if they are POSTs."""
        reader = FieldReader(self.rule.fields, source, values)
        if self.rule.auto and source.document and (found := read_products(source.document)):
            yield from self._overridden(found, reader.read(source.root)[0], source.url)
            return
        each = self.rule.each
        for entry in source.entries(each) if each else [source.root]:
            raw, seen = reader.read(entry)
            fields = stored_fields(raw, self.rule.fields, self.displayed_carry)
            if self._is_item(seen & fields.keys()) and (
                product := self._identified(fields, url, url_is_shared or bool(each))
            ):
                yield product

    def proves_page(self, product: Product) -> bool:
        """Whether reading this product shows that the page is no captcha."""
        return self.rule.auto or bool(self._selected(_PROOF) & product.fields.keys())

    def _selected(self, names: Iterable[str]) -> set[str]:
        rules = self.rule.fields
        return {n for n in names if n in rules and rules[n].selects and rules[n].from_ != "url"}

    def _is_item(self, seen: set[str]) -> bool:
        if self.rule.each:
            return any(self.rule.fields[name].from_ == "item" for name in seen)
        if self.rule.auto or self._selected(("sku", "price")):
            return bool(seen & _PROOF)
        return bool(seen)

    def _identified(self, fields: dict[str, str], url: str, is_shared: bool) -> Product | None:
        rules = self.rule.fields
        has_own_url = "url" in fields and not (self.rule.each and rules["url"].from_ != "item")
        if "sku" not in fields and any(n in rules and n not in fields for n in ("url", "variant")):
            return None  # with another identity it would duplicate its item
        # A listed item has a variant even beside its SKU, so that it is known when that is unread.
        needs_variant = is_shared and not has_own_url and (self.listed or "sku" not in fields)
        if needs_variant and "variant" not in rules:
            if "name" in fields and (not self.rule.each or rules["name"].from_ == "item"):
                fields["variant"] = fields["name"]
            elif "sku" not in fields:
                return None
        product = Product(fields, dict.fromkeys(fields, "recipe"), listed=self.listed)
        if self.listed and has_own_url:
            product.home_url, product.home_page = fields["url"], self.rule.home
        fields.setdefault("url", url)
        return product

    def _overridden(
        self, products: list[Product], raw: Mapping[str, Any], url: str
    ) -> Iterator[Product]:
        overrides = stored_fields(raw, self.rule.fields, self.displayed_carry)
        # What the page says of its own product is not true of the products that it lists.
        constants = {
            name: value
            for name, value in overrides.items()
            if name in self.rule.fields and not self.rule.fields[name].selects
        }
        for product in products:
            own = constants if product.listed else overrides
            product.fields.update(own)
            product.sources.update(dict.fromkeys(own, "recipe"))
            product.fields.setdefault("url", url)
            if self.rule.listed and not product.listed:
                product.listed, product.home_url = True, product.fields["url"]
            if product.home_url:
                product.home_page = self.rule.home
            yield product


def merged(products: Iterable[Product]) -> list[Product]:
    """Merges products with the same identity. A field on which they disagree is dropped."""
    unique: dict[str, Product] = {}
    disputed: set[tuple[str, str]] = set()
    for product in products:
        key = identity(product)
        kept = unique.setdefault(key, product)
        if kept is product:
            continue
        for name, value in product.fields.items():
            if name == "url":
                kept.fields[name] = min(kept.fields[name], value)
            elif kept.fields.setdefault(name, value) != value:
                disputed.add((key, name))
        kept.sources = product.sources | kept.sources
        kept.home_url = min(filter(None, (kept.home_url, product.home_url)), default=None)
    for key, name in disputed:
        del unique[key].fields[name]
        unique[key].sources.pop(name, None)
    return list(unique.values())

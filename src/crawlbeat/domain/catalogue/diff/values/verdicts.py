"""Whether a price or stock state that differs has changed, or was only read another way."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from crawlbeat.domain.catalogue.diff.values.reading import Reading, values_by_source
from crawlbeat.domain.catalogue.diff.values.relations import (
    Pair,
    Relation,
    find_relation,
    is_another_unit,
    is_tax,
    scaled,
)
from crawlbeat.domain.catalogue.item import LISTING, Availability

TEXT = "text"
# Below this many items, what most of them do says nothing about the shop.
FEW = 3
_NEARLY_ALL = 0.8


@dataclass(frozen=True, slots=True)
class Changed:
    old: str  # the old value, in the new reading's currency and tax basis


@dataclass(frozen=True, slots=True)
class Corrected:
    reason: str


@dataclass(frozen=True, slots=True)
class Unsure:
    """It is a change if a second crawl reads it so too."""


Verdict = Changed | Corrected | Unsure | None  # None: there is no difference


class ReadingChange(NamedTuple):
    """How the reading of a field has changed."""

    old_source: str
    new_source: str
    old_currency: str
    new_currency: str
    is_reread: bool  # by another version or recipe
    is_other_recipe: bool
    is_retaxed: bool

    @property
    def reason(self) -> str:
        if self.old_currency != self.new_currency:
            return f"shown in {self.new_currency} instead of {self.old_currency}"
        if self.is_retaxed:
            return "shown on another tax basis"
        if self.old_source != self.new_source:
            return f"read from {self.new_source} instead of {self.old_source}"
        return "read by another version or recipe"


def reading_change(old: Reading, new: Reading, name: str) -> ReadingChange | None:
    """None if the field was read as before."""
    is_reread = (old.evidence.reader, old.recipe) != (new.evidence.reader, new.recipe)
    currencies = [each.fields.get("currency", "") for each in (old, new)]
    if name != "price" or not all(currencies) or currencies[0] == currencies[1]:
        currencies = ["", ""]
    is_retaxed = name == "price" and not is_reread and old.evidence.tax != new.evidence.tax
    sources = old.sources.get(name, ""), new.sources[name]
    if sources[0] == sources[1] and not (is_reread or is_retaxed or currencies[0]):
        return None
    return ReadingChange(
        *sources, currencies[0], currencies[1], is_reread, old.recipe != new.recipe, is_retaxed
    )


class ChangeClassifier:
    """Tells changes from corrections.

    Call `observe` for every item first, since each verdict depends on how the other items moved.
    """

    def __init__(self, compared: int) -> None:
        self._compared = compared  # how many known items the crawl saw
        self._pairs: defaultdict[ReadingChange, list[Pair]] = defaultdict(list)
        self._read_both_ways: defaultdict[ReadingChange, list[Pair]] = defaultdict(list)
        # The reading changes for which some page showed its price without calling it net.
        self._shown: set[ReadingChange] = set()
        self._stock: defaultdict[ReadingChange, Counter[tuple[str, str]]] = defaultdict(Counter)

    def observe(self, old: Reading, new: Reading) -> None:
        if _have(old, new, "price") and (switch := reading_change(old, new, "price")):
            price = Decimal(new.fields["price"])
            self._pairs[switch].append((Decimal(old.fields["price"]), price))
            if TEXT in values_by_source(new, "price") and new.evidence.tax != "net":
                self._shown.add(switch)
            now = values_by_source(new, "price").get(switch.old_source)
            if now and switch.old_source != switch.new_source and not switch.new_currency:
                self._read_both_ways[switch].append((Decimal(now), price))
            elif usual := old.evidence.usual_price.get(switch.new_currency):
                self._read_both_ways[switch].append((Decimal(old.fields["price"]), Decimal(usual)))
        if _have(old, new, "availability") and (switch := reading_change(old, new, "availability")):
            self._stock[switch][old.fields["availability"], new.fields["availability"]] += 1

    def price(self, old: Reading, new: Reading) -> Verdict:
        if not _have(old, new, "price"):
            return None
        before, after = Decimal(old.fields["price"]), Decimal(new.fields["price"])
        switch = reading_change(old, new, "price")
        if switch and switch.new_currency:
            return self._converted(old, new, switch)
        if before == after:
            return None
        as_it_was = Changed(old.fields["price"])
        if switch is None:
            return as_it_was
        if switch.is_retaxed and self._is_tax_switch(old, new, switch):
            return self._related(old, new, switch) or _retaxed(old, new, switch)
        if not switch.is_reread and _is_shown_both_times(old, new):
            return as_it_was
        if verdict := _by_a_common_source(old, new, switch):
            return verdict
        if _is_sale(old, new) or _is_sale(new, old):
            return as_it_was
        if not switch.is_reread and is_another_unit(before, after):
            return as_it_was  # one price is wrong; calling it a change gets the page fetched again
        if switch.is_reread and was_misread(old, new):
            return Corrected(switch.reason)
        if verdict := self._related(old, new, switch):
            return verdict
        if switch.is_reread and self._is_disordered(switch):
            return Corrected(switch.reason)
        return as_it_was if switch.old_source == switch.new_source else Unsure()

    def availability(self, old: Reading, new: Reading) -> Verdict:
        name = "availability"
        if not _have(old, new, name) or old.fields[name] == new.fields[name]:
            return None
        as_it_was, switch = Changed(old.fields[name]), reading_change(old, new, name)
        if switch is None:
            return as_it_was
        is_one_page = not (switch.old_source + switch.new_source).count(LISTING)
        if is_one_page and not switch.is_reread:
            return as_it_was
        then, now = values_by_source(old, name), values_by_source(new, name)
        if switch.old_source != switch.new_source:
            for source in (switch.old_source, switch.new_source):
                if source in then and source in now:
                    return Corrected(switch.reason) if then[source] == now[source] else as_it_was
        flips = self._stock[switch]
        is_plain = Availability.PREORDER not in (old.fields[name], new.fields[name])
        is_same_source = switch.old_source == switch.new_source
        if (
            old.evidence.reader != new.evidence.reader
            and switch.new_source == TEXT
            and not is_plain
        ):
            return Corrected(switch.reason)  # readers differ most on what a back order is
        if not is_same_source or switch.new_source == TEXT or old.recipe != new.recipe:
            alike = flips[old.fields[name], new.fields[name]]
            were_so = sum(count for (state, _), count in flips.items() if state == old.fields[name])
            # A few sold-out items may well all return at once.
            is_most = alike * 2 > flips.total() or not is_plain
            if alike >= FEW and alike >= _NEARLY_ALL * were_so and is_most:
                return Corrected(switch.reason)
        if is_one_page or is_same_source:
            return as_it_was
        # Sources that agree on the other items can still differ on what a back order is.
        agreeing = sum(count for (then_, now_), count in flips.items() if then_ == now_)
        is_disputed = old.evidence.disputed.get(name) == new.fields[name]
        return as_it_was if is_plain and agreeing >= FEW and not is_disputed else Unsure()

    @cached_property
    def _relations(self) -> dict[ReadingChange, Relation | None]:
        return {
            switch: find_relation(self._read_both_ways[switch], least=1) or self._inferred(switch)
            for switch in self._pairs
        }

    def _related(self, old: Reading, new: Reading, switch: ReadingChange) -> Verdict:
        before, after = Decimal(old.fields["price"]), Decimal(new.fields["price"])
        if (relation := self._relations.get(switch)) is None:
            return None
        if relation.explains(before, after):
            return Corrected(switch.reason)
        if Decimal(old.evidence.disputed.get("price", "NaN")) == after:
            return Unsure()
        return Changed(f"{scaled(before, relation.ratios[0], after):f}")

    def _converted(self, old: Reading, new: Reading, switch: ReadingChange) -> Verdict:
        after = Decimal(new.fields["price"])
        if usual := old.evidence.usual_price.get(switch.new_currency):
            return Corrected(switch.reason) if Decimal(usual) == after else Changed(usual)
        relation = self._relations.get(switch)
        # Prices in another currency are often set one by one.
        if relation and relation.share >= _NEARLY_ALL:
            return self._related(old, new, switch)
        return Corrected(switch.reason)

    def _is_tax_switch(self, old: Reading, new: Reading, switch: ReadingChange) -> bool:
        """A shop changes its tax basis for all its goods, or says so."""
        is_labelled = bool(old.evidence.tax and new.evidence.tax)
        return is_labelled or len(self._pairs[switch]) * 2 > self._compared

    def _is_disordered(self, switch: ReadingChange) -> bool:
        """Whether most prices differ with no common ratio, which suggests misreading, not
        repricing.
        """
        pairs = self._pairs[switch]
        moved = sum(old != new for old, new in pairs)
        return moved >= FEW and moved * 2 > self._compared and find_relation(pairs) is None

    def _inferred(self, switch: ReadingChange) -> Relation | None:
        """Infers a ratio from old and new prices alone. It may also be a real shop-wide change."""
        relation = find_relation(self._pairs[switch])
        if relation is None or switch.new_currency or switch.is_other_recipe:
            return relation
        old, new = relation.example
        if old == new or (switch.is_reread and is_another_unit(old, new)):
            return relation
        if switch.old_source == switch.new_source and not switch.is_retaxed:
            return None
        is_sale = new < old and switch in self._shown
        return relation if is_tax(old, new) and not is_sale else None


def _retaxed(old: Reading, new: Reading, switch: ReadingChange) -> Verdict:
    """The verdict on a changed tax basis, when the other items give no common ratio."""
    before, after = Decimal(old.fields["price"]), Decimal(new.fields["price"])
    is_up = new.evidence.tax == "gross" or old.evidence.tax == "net"
    if is_tax(before, after) and (after > before) == is_up:
        return Corrected(switch.reason)
    verdict = _by_a_common_source(old, new, switch)
    return verdict if isinstance(verdict, Changed) else Changed(old.fields["price"])


def was_misread(old: Reading, new: Reading) -> bool:
    """Whether the page still shows the old price, as something other than the price."""
    others = [*new.amounts, *values_by_source(new, "price").values()]
    return Decimal(old.fields["price"]) in map(Decimal, others)


def _have(old: Reading, new: Reading, name: str) -> bool:
    return name in old.fields and name in new.fields


def _is_shown_both_times(old: Reading, new: Reading) -> bool:
    """Whether both prices were visible on the page, which outranks any change of source."""
    if any(each.sources["price"].startswith(LISTING) for each in (old, new)):
        return False
    is_taxed = any(each.evidence.tax == "gross" for each in (old, new))
    shown = [values_by_source(each, "price").get(TEXT) for each in (old, new)]
    return all(shown) or (TEXT in (old.sources["price"], new.sources["price"]) and not is_taxed)


def _is_sale(regular: Reading, reduced: Reading) -> bool:
    if "list_price" in regular.fields or "list_price" not in reduced.fields:
        return False
    return Decimal(reduced.fields["list_price"]) == Decimal(regular.fields["price"])


def _by_a_common_source(old: Reading, new: Reading, switch: ReadingChange) -> Verdict:
    """A source that gave a price both times shows whether, and by how much, it moved."""
    said, says = values_by_source(old, "price"), values_by_source(new, "price")
    before, after = Decimal(old.fields["price"]), Decimal(new.fields["price"])
    for source in (switch.old_source, switch.new_source, *said):
        # Visible text and recipe fields vary with the reader, recipe and tax basis.
        is_unstable = source.removeprefix(LISTING) == TEXT or old.recipe != new.recipe
        if source not in said or source not in says:
            continue
        if is_unstable and (switch.is_reread or switch.is_retaxed):
            continue
        then, now = Decimal(said[source]), Decimal(says[source])
        if then == now:
            return Corrected(switch.reason)
        if switch.is_reread and switch.old_source == switch.new_source and was_misread(old, new):
            return Corrected(switch.reason)
        if not (then and now) or abs(before / then - after / now) < Decimal("0.002"):
            return Changed(old.fields["price"])
        was = scaled(then, after / now, after)
        return Changed(f"{was:f}") if was != after else Corrected(switch.reason)
    return None

"""Applies a new reading to an item, and records its changes and corrections."""

from dataclasses import dataclass, field, replace
from decimal import Decimal

from crawlbeat.domain.catalogue.diff.values.reading import Reading, stored_reading
from crawlbeat.domain.catalogue.diff.values.verdicts import (
    TEXT,
    Changed,
    Corrected,
    Unsure,
    Verdict,
    reading_change,
    was_misread,
)
from crawlbeat.domain.catalogue.item import PRICE_FIELDS, Change, Correction, Item

# These shift with a shop's caches and links, and tell nothing about the product.
_UNRECORDED = {"url", "image", "variant", "group", "group_sku"}
_JUDGED_APART = {"price": PRICE_FIELDS, "availability": ("availability",)}


@dataclass(slots=True)
class History:
    changes: list[Change] = field(default_factory=list)
    corrections: list[Correction] = field(default_factory=list)


def revise(
    item: Item,
    new: Reading,
    verdicts: dict[str, Verdict],
    run_id: int,
    history: History,
    *,
    is_regrouped: bool = False,
) -> None:
    """Updates the item. A field read for the first time is no change, and an unread one is kept.

    A regrouped item turned from a product into a variant or back, so a new name is no change
    either.
    """
    old = stored_reading(item)
    is_reread = (old.evidence.reader, old.recipe) != (new.evidence.reader, new.recipe)
    kept = {name: value for name, value in old.fields.items() if name not in new.fields}
    held = {name for name, verdict in verdicts.items() if isinstance(verdict, Unsure)}
    for name in _outdated(old, new, kept, is_reread or is_regrouped):
        del kept[name]
    for name in held:
        kept |= {each: old.fields[each] for each in _JUDGED_APART[name] if each in old.fields}

    for name, verdict in verdicts.items():
        if isinstance(verdict, Changed):
            history.changes.append(Change(item, name, verdict.old, new.fields[name]))
    _record(item, old, new, verdicts, history, is_regrouped)

    withheld = {each for name in held for each in _JUDGED_APART[name]}
    item.fields = {n: value for n, value in new.fields.items() if n not in withheld} | kept
    item.sources = {n: source for n, source in new.sources.items() if n not in withheld}
    item.sources |= {name: old.sources[name] for name in kept if name in old.sources}
    item.is_stale = any(name in kept for name in _JUDGED_APART)
    # While the old price is kept, keep the evidence of how it was read.
    evidence = old.evidence if "price" in kept else new.evidence
    item.evidence = replace(
        evidence,
        usual_price=_usual_price(old, item, verdicts.get("price")),
        former_sources=[] if is_reread else _former_sources(old, item),
        disputed=_disputed(old, new, verdicts),
        held={name: old.evidence.held.get(name, run_id) for name in held},
    )


def _outdated(old: Reading, new: Reading, kept: dict[str, str], is_reread: bool) -> set[str]:
    """The unread fields that no longer hold."""
    names = set()
    if "price" in new.fields:  # a page stops giving the list price when a sale ends
        names.add("list_price")
    if is_reread:
        names |= kept.keys() - {*PRICE_FIELDS, "availability", "url"}
    if old.evidence.reader != new.evidence.reader:
        if old.sources.get("availability") == TEXT:
            names.add("availability")
        if "price" in kept and was_misread(old, new):
            names |= {"price", "list_price"}
    return names & kept.keys()


def _record(
    item: Item,
    old: Reading,
    new: Reading,
    verdicts: dict[str, Verdict],
    history: History,
    is_regrouped: bool,
) -> None:
    price = verdicts.get("price")
    for name, before in old.fields.items():
        after = new.fields.get(name)
        if after is None or after == before or name in _UNRECORDED:
            continue
        if name in verdicts:
            verdict = verdicts[name]
            if isinstance(verdict, Corrected):
                history.corrections.append(Correction(item, name, before, after, verdict.reason))
            elif isinstance(verdict, Changed) and verdict.old != before:
                switch = reading_change(old, new, name)
                why = switch.reason if switch else "read another way"
                history.corrections.append(Correction(item, name, before, verdict.old, why))
        elif (name in PRICE_FIELDS and isinstance(price, Unsure)) or (
            name == "list_price" and Decimal(before) == Decimal(after)
        ):
            continue
        elif reason := _why_it_differs(old, new, name, is_regrouped):
            history.corrections.append(Correction(item, name, before, after, reason))
        else:
            history.changes.append(Change(item, "updated", before, after, name))


def _why_it_differs(old: Reading, new: Reading, name: str, is_regrouped: bool) -> str | None:
    """None if the shop has really changed it."""
    if is_regrouped:
        return "its variants changed"
    if name in ("sku", "currency"):
        return f"the shop gives another {'code' if name == 'sku' else name}"
    has_prices = name == "list_price" and "price" in old.fields and "price" in new.fields
    if switch := reading_change(old, new, name) or (
        has_prices and reading_change(old, new, "price")
    ):
        return switch.reason
    before, now = old.evidence.language, new.evidence.language
    return f"shown in {now} instead of {before}" if before and now and before != now else None


def _former_sources(old: Reading, item: Item) -> list[str]:
    sources = {*old.evidence.former_sources, old.sources.get("price", "")}
    return sorted(sources - {"", item.sources.get("price")})


def _disputed(old: Reading, new: Reading, verdicts: dict[str, Verdict]) -> dict[str, str]:
    disputed = dict(old.evidence.disputed)
    for name, verdict in verdicts.items():
        if isinstance(verdict, Changed):
            disputed.pop(name, None)
            if old.sources.get(name) != new.sources[name]:
                disputed[name] = old.fields[name]
    return disputed


def _usual_price(old: Reading, item: Item, verdict: Verdict) -> dict[str, str]:
    """Remembers the price in the usual currency while the shop shows another.

    A move in between is then reported when the usual currency returns.
    """
    was, now = old.fields.get("currency"), item.fields.get("currency")
    if isinstance(verdict, Changed) or now in old.evidence.usual_price:
        return {}
    if was and now != was and "price" in old.fields and not old.evidence.usual_price:
        return {was: old.fields["price"]}
    return old.evidence.usual_price

"""What the reported changes lead an analyst to believe, checked against the shop's own truth."""

import re
from datetime import timedelta
from decimal import Decimal

from tests.simulation.pages import DOLLARS_A_EURO
from tests.simulation.shop import SIZES

_FADING = timedelta(days=7)


class Analyst:
    def __init__(self, shop):
        self.shop = shop
        self.beliefs = {}  # (product, size) → [price, in stock]; None where nothing was read
        self.told = 0
        self._truth = {}
        self._healthy_crawls = {}  # since each offer last changed, in a row
        self._gone_since = {}
        self._must_be_new = set()
        self._has_seen_it_all = False
        self._original = set()  # there from the start or told already, and so not new

    def review(self, items, changes, is_healthy, now):
        """What is wrong after one more crawl."""
        truth = self.shop.truth()
        for key in truth.keys() | self._truth.keys():
            if truth.get(key) != self._truth.get(key):
                self._healthy_crawls[key] = 0
            if not self._truth:
                self._original.add(key)
            elif key not in self._truth and self._has_seen_it_all:
                self._must_be_new.add(key)
            elif key not in truth:
                self._must_be_new.discard(key)
                self._original.discard(key)
        self._truth = truth
        for key in self._healthy_crawls:
            self._healthy_crawls[key] = self._healthy_crawls[key] + 1 if is_healthy else 0

        by_id = {item.id: item for item in items}
        faults = [self._false(change, _key(by_id[change.item_id])) for change in changes]
        live = [item for item in items if not item.removed_at]
        for item in live:
            self._adopt(item)
        faults += [self._missed(key, count, now) for key, count in self._healthy_crawls.items()]
        if (
            is_healthy
            and min(self._healthy_crawls.values()) >= 2
            and len(live) != len(self.beliefs)
        ):
            faults.append(f"{len(live)} items for {len(self.beliefs)} offers")
        self._has_seen_it_all |= is_healthy
        self.told += len(changes)
        return [fault for fault in faults if fault]

    def _false(self, change, key):
        truth, belief = self._truth.get(key), self.beliefs.get(key)
        if change.kind == "new":
            is_true = truth is not None and key not in self._original
            self._original.add(key)
            self._must_be_new.discard(key)
            self.beliefs.pop(key, None)  # the news gives its values as they are now
        elif change.kind == "removed":
            is_true = truth is None and self.beliefs.pop(key, None) is not None
        elif change.kind == "updated":
            is_true = change.field == "list_price"
        elif truth is None or belief is None:
            is_true = False
        elif change.kind == "price":
            old, new = (_in_euros(each, change.currency) for each in (change.old, change.new))
            is_true = _is_near(new, truth[0]) and _is_near(old, belief[0]) and belief[0] != truth[0]
            belief[0] = truth[0]
        else:
            is_true = (change.new == "in_stock") == truth[1] != belief[1]
            belief[1] = truth[1]
        told = f"{change.kind} {change.field or ''} {change.name}: {change.old} → {change.new}"
        return None if is_true else f"false: {told}; truth {truth}, belief {belief}"

    def _adopt(self, item):
        """What is read for the first time is taken from the catalogue."""
        key = _key(item)
        if key in self._truth or key in self.beliefs:
            belief = self.beliefs.setdefault(key, [None, None])
            if belief[0] is None and item.price:
                price, true = _in_euros(item.price, item.currency), self._truth.get(key, [0])[0]
                belief[0] = true if _is_near(price, true) else price
            if belief[1] is None and item.availability:
                belief[1] = item.availability == "in_stock"

    def _missed(self, key, healthy_crawls, now):
        truth, belief = self._truth.get(key), self.beliefs.get(key)
        if truth is None and healthy_crawls:
            self._gone_since.setdefault(key, now)
        if healthy_crawls < 2:
            return None
        if truth is None:
            # A page that still answers is given a week.
            is_given_time = key[0] not in self.shop.products and self._may_be_fading(key, now)
            return None if belief is None or is_given_time else f"missed: {key} is gone"
        if belief is None or key in self._must_be_new:
            return f"missed: {key} is new"
        hides_price = self.shop.traits.drops_sold_out_offers and not truth[1]
        if belief[1] != truth[1] or not (hides_price or belief[0] == truth[0]):
            return f"missed: {key} is {truth}, believed {belief}"
        return None

    def _may_be_fading(self, key, now):
        is_early = now - self._gone_since[key] <= _FADING + timedelta(days=1)
        return key[0] in self.shop.fading and (is_early or self._healthy_crawls[key] < 3)


def _key(item):
    """Each product has a picture of its own, which nothing in the comparison looks at."""
    product = int(re.search(r"/images/(\d+)", item.extra["image"])[1])
    size = item.name.rpartition(" - ")[2]
    return product, size if size in SIZES else "S"


def _in_euros(price, currency):
    return Decimal(price) / (DOLLARS_A_EURO if currency == "USD" else 1)


def _is_near(one, other):
    """A price that was converted is a cent or two out."""
    return other is not None and abs(one - other) <= Decimal("0.02")

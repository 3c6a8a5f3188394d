"""Filters out the shop's other languages and currencies, since one seller is one market."""

from collections import Counter

from crawlbeat.domain.catalogue.diff.identity.evidence import Identity
from crawlbeat.domain.catalogue.diff.snapshot import CrawlSnapshot, Round, Sighting
from crawlbeat.domain.common.url_keys import address_of

_LONGEST_FOLDER = 5  # as in /ch/ or /de-ch/


class MarketFilter:
    def __init__(self, snapshot: CrawlSnapshot, is_automatic: bool) -> None:
        self._snapshot = snapshot
        self.others = dict(snapshot.other_markets)
        linked = [each for each in snapshot.sightings if each.round == Round.LINKED]
        self.currency = _main_currency(snapshot, linked)
        self._folders: set[str] = set()
        if is_automatic:
            self._find_folders(linked)
        marks = [mark for mark in self.others.values() if mark]
        self._prefixes = tuple(f"{address_of(mark)}/" for mark in marks if "//" in mark)
        self._parameters = {mark for mark in marks if "//" not in mark}

    def is_elsewhere(self, address: str, page: int | None) -> bool:
        """Whether an address is in another market. A linked page is so only if its folder is."""
        if _folder(address) in self._folders:
            return True
        found = self._snapshot.pages.get(page or 0)
        if found and found.round == Round.LINKED:
            return False
        if address.startswith(self._prefixes):
            return True
        if self._parameters.intersection(address.partition("?")[2].split("&")):
            return True
        here, there = self._snapshot.language, found and found.landing.language
        return bool(self.others and here and there and here[:2] != there[:2])

    def _find_folders(self, linked: list[Sighting]) -> None:
        """Finds the market folders that only their pages' currency or language reveals."""
        marks = [(each, self._foreign_mark(each)) for each in linked]
        if not any(mark for _, mark in marks):
            return
        own = [each.identity for each, mark in marks if not mark]
        own_folders = {_folder(each.address) for each in own}
        keys = {key for each in own for key in _twin_keys(each)}
        for each, mark in marks:
            folder = _folder(each.identity.address)
            if not mark or not folder or folder in own_folders:
                continue
            # A category's currency can be misread too, but only a market repeats other products.
            is_locale = mark == each.currency and 2 <= len(folder) <= _LONGEST_FOLDER
            if is_locale or not keys.isdisjoint(_twin_keys(each.identity)):
                self._folders.add(folder)
                self.others.setdefault(mark, "")

    def _foreign_mark(self, sighting: Sighting) -> str:
        if sighting.currency not in ("", self.currency):
            return sighting.currency
        here, there = self._snapshot.language, self._snapshot.pages[sighting.page].language
        return there if here and there and here[:2] != there[:2] else ""


def _twin_keys(identity: Identity) -> set[str]:
    """What a product keeps from one market to the next."""
    return {identity.sku, identity.shop_id, identity.address.rpartition("/")[2]} - {""}


def _main_currency(snapshot: CrawlSnapshot, linked: list[Sighting]) -> str:
    """The commonest currency among the products on or linked from the start page."""
    currencies = Counter(each.currency for each in linked if each.currency)
    if len(currencies) > 1:
        linked = [
            s for s in linked if snapshot.pages[s.page].language == snapshot.language
        ] or linked
        currencies = Counter(each.currency for each in linked if each.currency) or currencies
        near = {key for page in snapshot.start_pages for key in page.landing.links}
        near |= {page.landing.key for page in snapshot.start_pages}
        currencies = (
            Counter(s.currency for s in linked if s.currency and s.page in near) or currencies
        )
    return currencies.most_common(1)[0][0] if currencies else ""


def _folder(address: str) -> str:
    parts = address.partition("?")[0].split("/")
    return parts[1] if len(parts) > 2 else ""

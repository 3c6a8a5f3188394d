"""Crawls a shop that is a dict, and compares it in memory. No HTML, HTTP or database.

A shop maps a path to a `Page`, a product, or a list of products. A path that it lacks is a 404.
"""

from copy import deepcopy
from dataclasses import dataclass, field, replace

from crawlbeat.domain.catalogue.diff.comparison import Comparison
from crawlbeat.domain.catalogue.diff.identity.evidence import summary_of
from crawlbeat.domain.catalogue.diff.reconciliation import Reconciliation
from crawlbeat.domain.catalogue.diff.snapshot import CrawlMetadata, CrawlSnapshot
from crawlbeat.domain.catalogue.diff.updates import Updates, stale_marks
from crawlbeat.domain.common.url_keys import page_key
from crawlbeat.domain.crawling.pages import Listing, PageRequest, Product
from crawlbeat.domain.crawling.visit import READER_VERSION, Outcome, Visit

ORIGIN = "https://shop.example"
HOUR = 3600


@dataclass
class Page:
    products: list = field(default_factory=list)
    links: list = field(default_factory=list)
    lookups: list = field(default_factory=list)  # fetched, but not linked
    listing: str | None = None
    next: str | None = None
    redirect: tuple | None = None  # a status and a path
    fails: bool = False
    unread_reason: str | None = None
    language: str | None = None
    is_canonical: bool = False


FAILS, BLANK = Page(fails=True), Page()


def links(*paths):
    return Page(links=list(paths))


def redirect(path, status=301):
    return Page(redirect=(status, path))


def product(name, price="10.00", *, source="json-ld", stock="in_stock", url=None, **more):
    """`more` holds its other fields, and `shop_id`, `witnesses`, `tax`, `amounts` or `listed`."""
    own = {
        n: more.pop(n) for n in ("shop_id", "witnesses", "tax", "amounts", "listed") if n in more
    }
    fields = {"name": name, "price": price, "currency": price and "EUR", "availability": stock}
    fields = {n: v for n, v in (fields | more | {"url": url and ORIGIN + url}).items() if v}
    found = Product(fields, dict.fromkeys(fields, source), **own)
    found.listed |= found.is_bulk
    found.home_url = fields.get("url") if found.listed else None
    return found


def shop_of(*products):
    """Each on a page of its own, linked from the front page."""
    pages = {f"/p/{each.fields['name'].lower().replace(' ', '-')}": each for each in products}
    return {"/": links(*pages), **pages}


class Watch:
    def __init__(self, start="/"):
        self.start, self.stored, self.baseline = start, {}, None
        self.now, self.run_id, self.corrections = 1e9, 0, []
        self.reader, self.recipe = READER_VERSION, 1

    def crawl(self, shop, *, again=None, hours=6, accept=False, stop_after=None):
        """The changes. `again` is the shop as a second fetch finds it."""
        self.now, self.run_id = self.now + hours * HOUR, self.run_id + 1
        self.fetched, self._visits, self._is_accepted = [], {}, accept
        waiting = [self.start]
        for path in waiting:
            page = self._fetch(shop, PageRequest(ORIGIN + path, "page"))
            found = (*page.links, *page.lookups, page.next)
            waiting += dict.fromkeys(each for each in found if each and each not in waiting)
        for request in self.compare().rechecks():
            self._fetch(shop, request)
        for request in self.compare().confirmations():
            self._fetch(again or shop, request)
        return self.commit(stop_after)

    def commit(self, stop_after=None):
        """With `stop_after`, it crashes after that many batches."""
        comparison, changes = self.compare(), []
        self.refusal = comparison.refusal()
        self.coverage, self.is_patchy = comparison.coverage()
        updates = stale_marks(comparison) if self.refusal else Updates(comparison, (1, 1, 1))
        for count, update in enumerate(updates, 1):
            for item in update.items:
                item.id = item.id or len(self.stored) + 1
                self.stored[item.id] = deepcopy(item)
            for id_, at in update.seen:
                self.stored[id_].seen_at = at
            changes += [
                (each.kind, each.item.fields.get("name"), each.old, each.new)
                for each in update.history.changes
            ]
            self.corrections += [(c.field, c.old, c.new) for c in update.history.corrections]
            if count == stop_after:
                return changes
        if not self.refusal:
            self.baseline = comparison.reconciliation.next_baseline()
            self.baseline.reader = self.reader
        return sorted(changes, key=str)

    def compare(self):
        snapshot = CrawlSnapshot()
        for task_id, (request, visit) in self._visits.items():
            if visit is None:
                snapshot.add_failure(task_id, request, "server", "it answered 500", task_id == 1)
            else:
                snapshot.add(task_id, request, visit, task_id == 1)
        metadata = CrawlMetadata(self.run_id, self.recipe, self.recipe, self.now, self.now + 1)
        metadata = replace(metadata, is_accepted=self._is_accepted)
        known = [summary_of(item) for item in self.stored.values()]
        return Comparison(Reconciliation(snapshot, known, self.baseline, metadata), self)

    def items(self, ids):
        return {id_: deepcopy(self.stored[id_]) for id_ in ids}

    def visits(self, task_ids):
        return {id_: deepcopy(self._visits[id_]) for id_ in task_ids}

    @property
    def live(self):
        return [item for item in self.stored.values() if not item.removed_at]

    @property
    def prices(self):
        return sorted((item.fields["name"], item.fields.get("price")) for item in self.live)

    @property
    def stale(self):
        return sorted(item.fields["name"] for item in self.live if item.is_stale)

    def _fetch(self, shop, request):
        path = request.url.removeprefix(ORIGIN)
        self.fetched.append(path)
        visit, page = Visit(Outcome.READ, self.now, reader=self.reader), _page(shop, path)
        if page and page.redirect:
            status, path = page.redirect
            visit.outcome = Outcome.MOVED if status == 301 else Outcome.UNREAD
            visit.url, page = ORIGIN + path, _page(shop, path)
        if page is None:
            visit.outcome, page = Outcome.GONE, BLANK
        for each in deepcopy(page.products if request.page else []):
            each.fields.setdefault("url", ORIGIN + path)
            visit.products.append(each)
        visit.is_blank = not (visit.products or page.links or page.lookups or page.next)
        visit.unread_reason, visit.language = page.unread_reason, page.language
        visit.has_canonical_link = page.is_canonical
        if page.listing:
            entries = [ORIGIN + each for each in page.links]
            visit.listing = Listing(page.listing, entries + [str(p.fields) for p in page.products])
        if not request.recheck:
            visit.next_pages = [page_key(ORIGIN + page.next)] if page.next else []
            visit.links = [page_key(ORIGIN + each) for each in page.links] + visit.next_pages
        self._visits[len(self._visits) + 1] = (request, None if page.fails else visit)
        return page


def _page(shop, path):
    found = shop.get(path, shop.get(path.partition("?")[0] + "?*"))
    if isinstance(found, Product):
        return Page([found])
    return Page(found) if isinstance(found, list) else found

from collections.abc import Collection

import sqlalchemy as sa

from crawlbeat.adapters.sql.mappers import ITEM_COLUMNS, columns_of, item_from
from crawlbeat.adapters.sql.session import Adapter
from crawlbeat.adapters.sql.statements import among
from crawlbeat.adapters.sql.tables.catalogue import catalogues, changes, corrections, items, pages
from crawlbeat.application.ports.reading import Projection
from crawlbeat.domain.catalogue.coverage import Coverage, coverage_from
from crawlbeat.domain.catalogue.item import Item
from crawlbeat.domain.crawling.visit import CachedPage, reading_from

_ITEMS = sa.select(*ITEM_COLUMNS)
_PAGES = sa.select(*columns_of(CachedPage, pages)).where(among(pages.c.key, "keys"))


class SqlCatalogueQueries(Adapter):
    def page_of_items(self, catalogue_id: int, after_key: int | None, limit: int) -> list[Item]:
        select = _ITEMS.where(items.c.catalogue_id == catalogue_id)
        if after_key is not None:
            select = select.where(items.c.key > after_key)
        return list(map(item_from, self.sql.all(select.order_by(items.c.key).limit(limit))))

    def items(self, ids: Collection[int]) -> dict[int, Item]:
        rows = self.sql.all(_ITEMS.where(items.c.id.in_(ids))) if ids else ()
        return {row.id: item_from(row) for row in rows}

    def coverages(self, seller_id: int) -> list[Coverage]:
        select = sa.select(catalogues.c.coverage).filter_by(seller_id=seller_id)
        return list(filter(None, map(coverage_from, self.sql.column(select))))

    def corrections(self, item_id: int, limit: int) -> list[Projection]:
        select = corrections.select().filter_by(item_id=item_id).order_by(corrections.c.id.desc())
        return [row._mapping for row in self.sql.all(select.limit(limit))]

    def count_live(self, catalogue_id: int) -> int:
        live = (items.c.catalogue_id == catalogue_id, items.c.removed_at.is_(None))
        return int(self.sql.scalar(sa.select(sa.func.count()).where(*live)))

    def count_changes(self, run_id: int, catalogue_id: int) -> dict[str, int]:
        catalogue = sa.select(items.c.catalogue_id).where(items.c.id == changes.c.item_id)
        select = (
            sa.select(changes.c.kind, sa.func.count())
            .where(changes.c.run_id == run_id, catalogue.scalar_subquery() == catalogue_id)
            .group_by(changes.c.kind)
        )
        return {row[0]: row[1] for row in self.sql.all(select)}

    def remembered_pages(self, keys: Collection[int]) -> dict[int, CachedPage]:
        found = {}
        for row in self.sql.all(_PAGES, keys=list(keys)):
            found[row.key] = page = CachedPage(*row)
            page.reading = reading_from(row.reading)
        return found

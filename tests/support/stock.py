"""Items and changes put straight into a catalogue."""

from crawlbeat.domain.accounts.scope import ALL_OWNERS
from crawlbeat.domain.catalogue.item import Change, Item


def add_items(tx, seller_uuid, *fields):
    (seller,) = tx.seller_queries.matching(ALL_OWNERS, uuid=seller_uuid)
    catalogue = tx.catalogues.lock(seller.id, "products")
    owners = (catalogue.id, seller.id, seller.user_id)
    items = [Item(*owners, {"url": seller.url} | each, tx.now, tx.now) for each in fields]
    tx.catalogues.save_items(items)
    catalogue.item_count += len(items)
    catalogue.page_count, catalogue.observed_at = catalogue.item_count, tx.now
    tx.catalogues.save(catalogue)
    return items


def change_price(tx, item, price):
    old, item.fields["price"] = item.fields.get("price"), price
    tx.catalogues.save_items([item])
    tx.catalogues.add_changes(0, [Change(item, "price", old, price)])

"""Pages and sitemaps past their limits fail by name, and the rest of the shop is read."""

import gzip

import pytest

from tests.support.markup import links
from tests.support.shop import Reply, Shop, redirect

pytestmark = pytest.mark.parametrize("database_kind", ["sqlite"])

ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


def test_hostile_pages_fail_alone(world, watch):
    bomb = gzip.compress(b" " * 2**20) * 60
    pages = {
        "/products/bomb": Reply(bomb, headers={"Content-Encoding": "gzip"}),
        "/products/deep": "<div>" * 50_000,
        "/products/loop": redirect("/products/loop"),
        "/products/json": '<script type="application/ld+json">' + "[" * 50_000 + "</script>",
        "/bomb.xml.gz": Reply(bomb, content_type="application/gzip"),
        "/entities.xml": f"<!DOCTYPE u [{ENTITIES}]><urlset><loc>/&e12;</loc></urlset>",
        "/self.xml": "<sitemapindex><loc>/self.xml</loc></sitemapindex>",
    }
    with Shop(products=2) as shop:
        shop.pages |= pages | {"/": links("/products", *pages)}
        shop.robots = "".join(f"Sitemap: {shop.url}{p[1:]}\n" for p in pages if ".xml" in p)
        seller = watch(url=shop.url)
        seller.crawl()
    assert (seller.run.status, seller.catalogue) == ("partial", shop.truth())
    errors = {
        task.request_url.rpartition("/")[2]: task.error
        for task in world.store.read(
            lambda tx: tx.task_queries.of_step(seller.run.id, "products", 0, 100)
        )
        if task.error
    }
    causes = {"bomb": "larger than", "deep": "deep", "loop": "loop", "bomb.xml.gz": "50 MB"}
    assert errors.keys() == causes.keys()
    assert all(cause in errors[name] for name, cause in causes.items()), errors
    assert all(shop.paths().count(path) == 1 for path in pages)

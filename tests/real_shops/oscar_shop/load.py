"""Brings the shop's database to a state of the catalogue: load STATE HOST:PORT."""

import sys
from pathlib import Path

import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.utils.text import slugify

from tests.real_shops.oscar_shop.catalogue import STATES


def create_shop():
    # Making the tables from the models is many times quicker than replaying the migrations.
    settings.MIGRATION_MODULES = {app.label: None for app in apps.get_app_configs()}
    call_command("migrate", run_syncdb=True, verbosity=0)
    Path(settings.MEDIA_ROOT, settings.OSCAR_MISSING_IMAGE_URL).touch()


@transaction.atomic
def store(catalogue, address):
    from django.contrib.sites.models import Site
    from oscar.apps.catalogue.categories import create_from_breadcrumbs
    from oscar.apps.catalogue.models import Product, ProductClass
    from oscar.apps.partner.models import Partner

    Site.objects.update(domain=address)
    goods, _ = ProductClass.objects.get_or_create(name="Goods")
    partner, _ = Partner.objects.get_or_create(name="The yard")
    Product.objects.exclude(id__in=catalogue).delete()
    for each in catalogue.values():
        fields = {
            "title": each.title,
            "slug": each.slug or slugify(each.title),
            "upc": each.upc,
            "is_public": each.is_public,
            "structure": "child" if each.parent else "standalone" if each.price else "parent",
            "parent_id": each.parent,
            "product_class": None if each.parent else goods,
            "description": f"{each.title}, chosen and packed at the yard.",
        }
        product, is_new = Product.objects.update_or_create(id=each.id, defaults=fields)
        if is_new and each.category:
            product.categories.add(create_from_breadcrumbs(each.category))
        if each.price:
            product.stockrecords.update_or_create(
                partner=partner,
                partner_sku=f"yard-{each.id}",
                defaults={"price": each.price, "num_in_stock": each.stock},
            )
    # These pages show other products' prices beside their own.
    for id, others in {1: [2, 3], 25: [26, 31]}.items():
        Product.objects.get(id=id).recommended_products.set(others)


def main(state, address):
    django.setup()
    if not connection.introspection.table_names():
        create_shop()
    store(STATES[state], address)
    call_command("rebuild_index", interactive=False, verbosity=0)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Pages that show one variant and fetch the others: PrestaShop's, Shopware's and Odoo's.

The shop preselects another when that one sells out, so the reading must say which it was.
"""

import re
from typing import NamedTuple

from crawlbeat.domain.catalogue.item import Availability
from crawlbeat.extraction.document import HtmlDocument
from crawlbeat.extraction.structured.offers import Fields

_COMBINATION = re.compile(r'"id_product_attribute":\s?"?([0-9]{1,20})')
_CONFIGURATOR = ".product--configurator, .product-detail-configurator"


class Preselected(NamedTuple):
    variant: str
    shop_id: str | None
    parent_id: str | None


def preselected(document: HtmlDocument, form_id: str | None, fields: Fields) -> Preselected | None:
    """`form_id` is the id in the order form: the product's in PrestaShop, else the variant's."""
    tree = document.tree
    space, _, number = (form_id or "").partition(":")
    if space == "id_product":
        details = tree.css_first('[data-product*="id_product_attribute"]')
        found = details and _COMBINATION.search(details.attrs.sget("data-product"))
        if found and found[1] != "0":
            return Preselected(found[1], f"id_product_attribute:{found[1]}", form_id)
    elif space == "product_id":
        template = tree.css_first('input[name="product_template_id"][value]')
        if template and len(tree.css("input.js_variant_change, .js_variant_change option")) > 1:
            parent_id = f"product_template_id:{template.attrs.sget('value')[:20]}"
            return Preselected(number, form_id, parent_id)
    elif space in ("sAdd", "lineItems") or fields.get("availability") == Availability.OUT_OF_STOCK:
        # Shopware gives each variant a code, which stays when the order form goes.
        configurator = tree.css_first(_CONFIGURATOR) if "sku" in fields else None
        if configurator and configurator.css_first("select, input[type=radio]"):
            return Preselected(fields["sku"], form_id, None)
    return None

"""What tells a page's items apart: the platform's ids, its variants and their group."""

from decimal import Decimal

from crawlbeat.domain.crawling.pages import Product
from crawlbeat.extraction.platforms import magento_page, shopify_page, woocommerce_page
from crawlbeat.extraction.platforms.preselected_page import preselected
from crawlbeat.extraction.reading.merge import (
    SHARED_BY_VARIANTS,
    distinct_variants,
    fill,
    merged,
    record_source,
)
from crawlbeat.extraction.reading.subject import Subject
from crawlbeat.extraction.structured.offers import Fields
from crawlbeat.extraction.structured.state import state_variants
from crawlbeat.extraction.visible.order_form import order_form
from crawlbeat.extraction.visible.product import ShownProduct


def identified(
    products: list[Product], subject: Subject, shown: ShownProduct | None
) -> list[Product]:
    """The page's items with their ids. The variants that its platform embeds replace a parent."""
    document = subject.document
    if shopify_page.is_product_page(document):
        return _of_shopify(products, subject)
    variants: list[Fields] = []
    if post_id := woocommerce_page.product_id(document):
        parent_id: str | None = f"{woocommerce_page.ID_SPACE}:{post_id}"
        variants = woocommerce_page.variations(document, post_id)
        for product in products:
            _drop_post_id(product, post_id, shown)
    elif parent_id := (form := order_form(subject)) and form.shop_id:
        space, _, number = parent_id.partition(":")
        if space == magento_page.ID_SPACE:
            variants = magento_page.variants(document, number, products[0].fields.get("price"))
        if len(products) == 1 and shown:
            _prefer_labelled_code(products[0], number, shown)
    if variants:
        products = _in_place_of(products, variants, subject.name)
    elif len(products) == 1 and "variant" not in products[0].fields:
        (product,) = products
        product.shop_id = parent_id
        if chosen := preselected(document, parent_id, product.fields):
            product.fields["variant"], product.shop_id, parent_id = chosen
    group(products, parent_id, document.canonical_url)
    return products


def group(products: list[Product], parent_id: str | None, url: str) -> None:
    """Gives each variant its label, and all of them one group."""
    first = products[0].fields
    if len(products) == 1 and first.keys().isdisjoint(("variant", "group")):
        first.pop("group_sku", None)
        return
    # A variant on a page of its own has only its markup in common with its siblings.
    stated = first.get("group") if len(products) == 1 else None
    name = stated or parent_id or first.get("group_sku") or first.get("group") or url
    for product in products:
        fields, source = product.fields, next(iter(product.sources.values()), "text")
        labels = (fields.get(key) for key in ("variant", "sku", "gtin", "name"))
        for key, value in (("variant", next(filter(None, labels), None)), ("group", name)):
            if value:
                fields[key] = value
                product.sources.setdefault(key, source)


def _drop_post_id(product: Product, post_id: str, shown: ShownProduct | None) -> None:
    """Removes a SKU that is only the post id, which WooCommerce gives when there is none."""
    for name in ("sku", "group_sku"):
        if product.fields.get(name) == post_id and not (shown and shown.sku == post_id):
            del product.fields[name]


def _prefer_labelled_code(product: Product, number: str, shown: ShownProduct) -> None:
    """Markup that must name a SKU often gives the row's id, while the page shows the real code."""
    is_id = number.isdecimal() and product.fields.get("sku") == number
    if is_id and (code := shown.sku or shown.details.get("model")) and code != number:
        product.fields["sku"], product.sources["sku"] = code, "text"


def _in_place_of(marked_up: list[Product], variants: list[Fields], heading: str) -> list[Product]:
    parent = marked_up[0]
    is_parent = len(marked_up) == 1 and "variant" not in parent.fields
    described = {} if is_parent else {one.fields.get("sku"): one for one in marked_up}
    shared = {name: parent.fields[name] for name in SHARED_BY_VARIANTS if name in parent.fields}
    if heading and not is_parent:
        shared["name"] = heading
    if code := parent.fields.get("sku" if is_parent else "group_sku"):
        shared["group_sku"] = code
    sources = {name: parent.sources.get(name, parent.sources.get("sku", "text")) for name in shared}
    seen = parent.witnesses.get("text", {})
    products = []
    for fields in {fields["variant"]: fields for fields in variants}.values():
        shop_id, traits = fields.pop("shop_id"), fields.pop("traits", None)
        if traits and "name" in shared:
            fields["name"] = f"{shared['name']} - {traits}"
        (product,) = merged([], [fields], "state")
        product.fields, product.sources = shared | product.fields, sources | product.sources
        product.shop_id, product.tax = shop_id, parent.tax if is_parent else None
        price = Decimal(fields.get("price", 0))
        if "sku" in fields and (twin := described.get(fields["sku"])):
            product.witnesses = twin.witnesses | product.witnesses
        elif is_parent:
            if "price" in seen and Decimal(seen["price"]) == price:
                record_source(
                    product, {key: seen[key] for key in seen.keys() - {"availability"}}, "text"
                )
            # Keep these, since an earlier reading of the parent may have stored one as the price.
            stated = {one["price"] for one in parent.witnesses.values() if "price" in one}
            own = (price, Decimal(fields.get("list_price", 0)))
            product.amounts = sorted(one for one in stated if Decimal(one) not in own)
        products.append(product)
    return products


def _of_shopify(products: list[Product], subject: Subject) -> list[Product]:
    product_id, only_variant = shopify_page.ids(subject.document)
    if len(products) == 1 and not only_variant:
        products = _with_siblings(products[0], subject)
    for product in products:
        # Shopify's products have no code: markup gives the chosen variant's.
        product.fields.pop("group_sku", None)
        product.fields.pop("group", None)
        label = product.fields.get("variant", "")
        if number := label if label.isdecimal() and len(label) > 6 else only_variant:
            product.shop_id = f"{shopify_page.ID_SPACE}:{number}"
    parent_id = product_id and f"{shopify_page.ID_SPACE}:{product_id}"
    group(products, parent_id, subject.document.canonical_url)
    return products


def _with_siblings(chosen: Product, subject: Subject) -> list[Product]:
    """Many themes mark up only the chosen variant, and embed all of them for their scripts."""
    variants = distinct_variants(state_variants(subject, chosen.fields.get("price")))
    key = "variant" if "variant" in chosen.fields else "sku"
    same = [one for one in variants if key in one and one[key] == chosen.fields.get(key)]
    if len(same) != 1 or "price" not in same[0] or "price" not in chosen.fields:
        return [chosen]
    fill(chosen, same[0], "state")
    if Decimal(same[0]["price"]) != Decimal(chosen.fields["price"]):
        return [chosen]  # the scripts count in another currency, or before a discount
    siblings = merged([], [one for one in variants if one is not same[0]], "state")
    for sibling in siblings:
        sibling.tax = chosen.tax
        for name in chosen.fields.keys() & SHARED_BY_VARIANTS - sibling.fields.keys():
            sibling.fields[name], sibling.sources[name] = chosen.fields[name], chosen.sources[name]
    return [chosen, *siblings]

"""Price, currency and stock of a schema.org offer."""

from crawlbeat.domain.catalogue.money.currencies import SHARED_SIGNS, currency_code
from crawlbeat.domain.catalogue.money.prices import display_price, is_list_price, machine_price
from crawlbeat.extraction.reading.stock import availability
from crawlbeat.extraction.reading.values import markup_text
from crawlbeat.extraction.structured.graph import DisplayText, Graph, Node, scalar, term, types

Fields = dict[str, str]

_FORMER_PRICES = frozenset({"strikethroughprice", "listprice", "msrp", "srp", "regularprice"})
_CURRENT_PRICES = frozenset({"", "saleprice"})
_NOT_FOR_ALL = ("validformembertier", "billingduration", "billingincrement", "pricecomponenttype")
_PIECES = (None, "C62", "H87", "EA")


def offers_of(graph: Graph, product: Node) -> list[Node]:
    """Its offers; those inside an AggregateOffer replace it, if they have prices."""
    found = []
    for offer in graph.linked(product, "offers") or graph.linked(product, "offer"):
        inner = [
            one
            for one in graph.linked(offer, "offers")
            if "price" in one or "pricespecification" in one
        ]
        shared = {key: offer[key] for key in ("pricecurrency", "availability") if key in offer}
        found += [shared | one if len(one) < 100 else one for one in inner] or [offer]
    return found


def offer_fields(graph: Graph, offer: Node) -> Fields:
    currency = stated_currency(scalar(offer, "pricecurrency", "currency"))
    price, currency = stated_price(scalar(offer, "price"), currency)
    former = stated_price(scalar(offer, "listprice"), currency)[0] if "listprice" in offer else None
    for specification in graph.linked(offer, "pricespecification"):
        if not _is_for_one_item(graph, specification):
            continue
        its_currency = stated_currency(scalar(specification, "pricecurrency")) or currency
        amount, its_currency = stated_price(scalar(specification, "price"), its_currency)
        kind = term(scalar(specification, "pricetype"))
        if kind in _FORMER_PRICES:
            former = former or amount
        elif kind in _CURRENT_PRICES and amount and (not price or kind == "saleprice"):
            former = former or price
            price, currency = amount, its_currency
        elif amount == price:
            currency = currency or its_currency
    if not price:
        price, currency = stated_price(scalar(offer, "lowprice"), currency)
    stock = scalar(offer, "availability")
    fields = {
        "price": price,
        "list_price": former if is_list_price(former, price) else None,
        "bulk_price": price if _is_for_bulk(graph, offer) else None,
        "currency": currency,
        "availability": availability(stock.get("@id") if isinstance(stock, dict) else stock),
    }
    return {name: value for name, value in fields.items() if value}


def stated_currency(value: object) -> str | None:
    text = markup_text(value)
    return currency_code(text) if text and text not in SHARED_SIGNS else None


def stated_price(value: object, currency: str | None) -> tuple[str | None, str | None]:
    """Zero is no price: shops write it for "ask us" and for what they cannot sell."""
    price = None
    if isinstance(value, str) and "&" in value:
        value = markup_text(value)
    if isinstance(value, DisplayText):
        price, shown = display_price(value, currency)
        currency = currency or shown
    elif value is not None:
        price = machine_price(value, currency)
        if price and not currency and isinstance(value, str) and price != value:
            currency = display_price(value)[1]
    return (price if price and price.strip("0.") else None), currency


def _is_for_bulk(graph: Graph, node: Node) -> bool:
    return any(
        machine_price(scalar(quantity, "minvalue", "value")) not in (None, "0", "1")
        for quantity in graph.linked(node, "eligiblequantity")
    )


def _is_for_one_item(graph: Graph, specification: Node) -> bool:
    """Not a delivery charge, a price by weight, or one for members or for bulk."""
    if any("charge" in name for name in types(specification)):
        return False
    if any(key in specification for key in _NOT_FOR_ALL):
        return False
    return not _is_for_bulk(graph, specification) and all(
        scalar(unit, "unitcode", "unittext") in _PIECES
        and machine_price(scalar(unit, "value")) in (None, "1")
        for unit in (specification, *graph.linked(specification, "referencequantity"))
    )

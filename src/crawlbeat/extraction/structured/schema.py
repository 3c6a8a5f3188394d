"""The products that schema.org data describes, each with its variants."""

import re
from dataclasses import dataclass
from typing import Any

from crawlbeat.extraction.document import HtmlDocument
from crawlbeat.extraction.reading.values import gtin, identifier
from crawlbeat.extraction.structured.graph import Graph, Node, scalar, types
from crawlbeat.extraction.structured.json_ld import json_ld_blocks
from crawlbeat.extraction.structured.microdata import microdata_items
from crawlbeat.extraction.structured.offers import Fields, offer_fields, offers_of

_PRODUCTS = frozenset(
    {"product", "productgroup", "productmodel", "individualproduct", "someproducts"}
)
_PRODUCTS_IF_OFFERED = frozenset({"book", "car", "vehicle", "videogame", "musicalbum", "movie"})
_CONTAINERS = ("@graph", "mainentity", "mainentityofpage", "itemlistelement", "item", "object")
_RELATIONS = ("isrelatedto", "issimilarto", "isaccessoryorsparepartfor", "isconsumablefor")
_GTINS = ("gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn")
_TRAITS = ("color", "size", "material", "pattern")
_INHERITED = ("name", "brand", "image", "url")
_VARIANT_IN_URL = re.compile(r"[?&](?:variant|variation|attribute_|sku)[\w-]{0,40}=([^&#]+)", re.I)


@dataclass(slots=True)
class MarkedUpProduct:
    """One product as one piece of markup has it. `url` and `image` are still as written."""

    source: str
    common: Fields
    variants: list[Fields]
    in_list: bool = False
    is_main: bool = False  # the page's mainEntity
    family: str | None = None  # the same for variants that are described apart
    is_summary: bool = False  # only a price range, which category pages also give
    element: Any = None  # where microdata put it


def described_products(graph: Graph) -> list[MarkedUpProduct]:
    nodes = _product_nodes(graph)
    if len(nodes) > 1:
        # A flat graph also lists the nodes that belong to, or are only mentioned by, a product.
        inner = {
            id(other)
            for node, _ in nodes
            for key in ("hasvariant", *_RELATIONS)
            for other in graph.linked(node, key)
        }
        nodes = [entry for entry in nodes if id(entry[0]) not in inner] or nodes
    groups = {
        id(group)
        for node, _ in nodes
        for group in graph.linked(node, "isvariantof")
        if group is not node
    }
    mains = {id(main) for page in graph.top_level for main in graph.linked(page, "mainentity")}
    return [
        _describe(graph, node, in_list, id(node) in mains)
        for node, in_list in nodes
        if id(node) not in groups or "hasvariant" in node
    ]


def is_listing_page(graph: Graph) -> bool:
    return any(types(node) & {"collectionpage", "searchresultspage"} for node in graph.top_level)


def _product_nodes(graph: Graph) -> list[tuple[Node, bool]]:
    found: list[tuple[Node, bool]] = []
    seen: set[int] = set()
    pending = [(node, False) for node in reversed(graph.roots)]
    while pending:
        node, in_list = pending.pop()
        if id(node) in seen:
            continue
        seen.add(id(node))
        kinds = types(node)
        if kinds & _PRODUCTS or (kinds & _PRODUCTS_IF_OFFERED and "offers" in node):
            found.append((node, in_list))
        elif "offer" in kinds:
            for item in graph.linked(node, "itemoffered"):
                if types(item) & _PRODUCTS and "offers" not in item:
                    item["offers"] = node
                    found.append((item, in_list))
                    seen.add(id(item))
        else:
            in_list = in_list or "itemlistelement" in node
            for key in _CONTAINERS:
                if key in node:
                    pending += [(inner, in_list) for inner in reversed(graph.linked(node, key))]
    return found


def _describe(graph: Graph, node: Node, in_list: bool, is_main: bool) -> MarkedUpProduct:
    common = _identity(graph, node)
    family = graph.text(node, "inproductgroupwithid", "productgroupid")
    parent = {"group": family, "group_sku": common.get("sku") if "hasvariant" in node else None}
    for group in graph.linked(node, "isvariantof")[:1]:
        of_group = _identity(graph, group)
        parent["group"] = graph.text(group, "productgroupid") or family or of_group.get("url")
        parent["group_sku"] = of_group.get("sku")
        family = graph.text(group, "productgroupid", "@id", "name") or family
        common = _inherited(of_group) | common
    offers = offers_of(graph, node)
    variants = []
    if members := graph.linked(node, "hasvariant"):
        # Variants without an offer inherit the group's single offer, but not a price range.
        shared = offers if len(offers) == 1 and "lowprice" not in offers[0] else []
        for member in members:
            own = _identity(graph, member)
            if own.keys() - {"url"} or "offers" in member or any(key in member for key in _TRAITS):
                fields = _inherited(common) | own | _label(graph, member, own)
                its_offers = offers_of(graph, member) or [graph.reused(one) for one in shared]
                variants += _offered(graph, member, fields, its_offers)
    if not variants:
        label = _label(graph, node, common) if family and "hasvariant" not in node else {}
        variants = _offered(graph, node, common | label, offers)
        # The product's code is the parent's, unless it is just that of one of its offers.
        codes = [fields.get("sku") for fields in variants]
        if len(variants) > 1 and (common.get("sku") not in codes or len(set(codes)) == 1):
            parent["group_sku"] = parent["group_sku"] or common.get("sku")
    if of_parent := {name: value for name, value in parent.items() if value}:
        # A lone product that only names a group is not known to be a variant.
        variants = [
            one | of_parent if "variant" in one or len(variants) > 1 else one for one in variants
        ]
    if "url" not in common and (url := variants[0].get("url")):
        common["url"] = url
    is_summary = bool(offers) and all("lowprice" in one and "price" not in one for one in offers)
    return MarkedUpProduct(
        graph.source, common, variants, in_list, is_main, family, is_summary, node.get("@element")
    )


def _offered(graph: Graph, product: Node, common: Fields, offers: list[Node]) -> list[Fields]:
    """The fields of each offer. Some shops put the price on the product itself."""
    if not offers:
        return [common | offer_fields(graph, product)]
    variants = []
    for offer in offers:
        own = _identity(graph, offer)
        for item in graph.linked(offer, "itemoffered")[:1]:
            if item is not product:
                own = _identity(graph, item) | own
        in_url = "-".join(_VARIANT_IN_URL.findall(own.get("url", "")))
        if len(offers) == 1:
            fields = own | common
            if "variant" not in fields and in_url:
                fields["variant"] = in_url
        else:
            fields = common | own
            if "gtin" not in own and own.get("sku", common.get("sku")) != common.get("sku"):
                fields.pop("gtin", None)
            if "mpn" not in own:
                fields.pop("mpn", None)
            label = in_url or (own.get("name") if own.get("name") != common.get("name") else None)
            if label and "variant" not in common:
                fields["variant"] = label
            if "name" in own and "name" in common and common["name"] not in own["name"]:
                fields["name"] = f"{common['name']} - {own['name']}"
        variants.append(fields | offer_fields(graph, offer))
    return variants


def _identity(graph: Graph, node: Node) -> Fields:
    fields = {
        "sku": identifier(scalar(node, "sku")),
        "name": graph.text(node, "name"),
        "url": graph.text(node, "url"),
        "brand": graph.text(node, "brand", "manufacturer"),
        "image": graph.text(node, "image"),
    }
    if "mpn" in node:
        fields["mpn"] = identifier(scalar(node, "mpn"))
    if not node.keys().isdisjoint(_GTINS):
        fields["gtin"] = gtin(scalar(node, *_GTINS))
    if not fields["sku"] and (code := identifier(scalar(node, "productid", "mpn"))):
        # Stands in for the SKU if the page shows none.
        fields["code"] = None if " " in code else code
    return {name: value for name, value in fields.items() if value}


def _inherited(fields: Fields) -> Fields:
    return {name: fields[name] for name in _INHERITED if name in fields}


def _label(graph: Graph, variant: Node, own: Fields) -> Fields:
    """A label that tells a variant from its siblings.

    Position and price are not used, as they change.
    """
    urls = [own.get("url"), *(graph.text(offer, "url") for offer in offers_of(graph, variant)[:1])]
    label = (
        next((found for url in urls if (found := "-".join(_VARIANT_IN_URL.findall(url or "")))), "")
        or " / ".join(trait for key in _TRAITS if (trait := graph.text(variant, key)))
        or own.get("gtin")
        or own.get("name")
    )
    return {"variant": label} if label else {}


def markup_graphs(document: HtmlDocument) -> list[Graph]:
    """The page's schema.org data, most trusted syntax first."""
    json_ld, microdata = Graph("json-ld"), Graph("microdata")
    json_ld.add_json(json_ld_blocks(document))
    microdata.roots = microdata_items(document)
    return [graph for graph in (json_ld, microdata) if graph.roots]

"""A page's schema.org data, in the order in which its syntaxes are believed."""

from crawlbeat.extraction.document import HtmlDocument
from crawlbeat.extraction.structured.graph import Graph
from crawlbeat.extraction.structured.json_ld import json_ld_blocks
from crawlbeat.extraction.structured.microdata import microdata_items


def markup_graphs(document: HtmlDocument) -> list[Graph]:
    json_ld, microdata = Graph("json-ld"), Graph("microdata")
    json_ld.add_json(json_ld_blocks(document))
    microdata.roots = microdata_items(document)
    return [graph for graph in (json_ld, microdata) if graph.roots]

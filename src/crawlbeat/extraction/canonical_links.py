"""Tells a canonical link that names this page from one that names something wider."""

import re

from selectolax.lexbor import LexborHTMLParser

from crawlbeat.domain.common.url_keys import canonical
from crawlbeat.extraction.url_shapes import PRODUCT_FOLDER, PRODUCT_KEY, is_handler

_ID_KEY = re.compile(rf"{PRODUCT_KEY.pattern}|id|p|no|nr|code|slug")
_INDEX_FILE = re.compile(r"/(index|default)\.\w+$|/$")
_WORD = re.compile(r"[a-z0-9]+")


def is_wider(claimed: str, url: str, tree: LexborHTMLParser) -> bool:
    """Whether `claimed` drops the id of the product at `url`, or is a listing above it."""
    path, keys = _split(url)
    claimed_path, claimed_keys = _split(claimed)
    if any(map(_ID_KEY.fullmatch, claimed_keys)):
        return False
    if claimed_path == path:
        if is_handler(path) and keys and not claimed_keys:
            return True
        has_slug = _is_in_product_folder(path) and not is_handler(path)
        return not has_slug and any(map(_ID_KEY.fullmatch, keys))
    if claimed_keys or not path.startswith(f"{claimed_path}/"):
        return False
    # /p/7/mug and /mug/red lie below the product's own address, not below a listing.
    slug, title = claimed_path.rpartition("/")[2], tree.css_first("h1")
    if slug.isdecimal() and _is_in_product_folder(claimed_path):
        return False
    return title is None or _WORD.findall(slug) != _WORD.findall(title.text().lower())


def _split(url: str) -> tuple[str, list[str]]:
    path, _, query = canonical(url)[url.index("/", 8) :].lower().partition("?")
    return _INDEX_FILE.sub("", path), [pair.partition("=")[0] for pair in query.split("&") if pair]


def _is_in_product_folder(path: str) -> bool:
    return any(map(PRODUCT_FOLDER.fullmatch, path.split("/")[-2:-1]))

"""What a URL's shape says: whether it names a product, or a page wider than one."""

import re

from selectolax.lexbor import LexborHTMLParser

from crawlbeat.domain.common.url_keys import canonical

PRODUCT_FOLDER = re.compile(r"products?|produ[ck]t[eos]*|produits?|items?|p|dp|itm|listing|goods")
PRODUCT_KEY = re.compile(
    r"(products?|prod|item|goods|article)[-_]?(id|no|code)?|id_product|pid|sku"
)
SCRIPT_SUFFIX = re.compile(r"\.(php|aspx?|jsp|cgi|cfm|do|s?html?)$")

_HANDLER = re.compile(
    r"([-_]?(index|default|main|shop|store|catalog(ue)?|products?|produ[ck]to?|produit|items?|goods"
    r"|arti(cle|kel)|[ck]ategor(y|ie)|view|show|display|details?|info|list|page|p|c))*"
)
_ID_KEY = re.compile(rf"{PRODUCT_KEY.pattern}|id|p|no|nr|code|slug")
_INDEX_FILE = re.compile(r"/(index|default)\.\w+$|/$")
_WORD = re.compile(r"[a-z0-9]+")


def is_handler(path: str) -> bool:
    """Whether a path such as /product.php says nothing until its query does."""
    last = path.rstrip("/").rpartition("/")[2].lower()
    return len(last) < 40 and _HANDLER.fullmatch(SCRIPT_SUFFIX.sub("", last)) is not None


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

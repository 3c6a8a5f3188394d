"""The words by which a URL names a product."""

import re

PRODUCT_FOLDER = re.compile(r"products?|produ[ck]t[eos]*|produits?|items?|p|dp|itm|listing|goods")
PRODUCT_KEY = re.compile(
    r"(products?|prod|item|goods|article)[-_]?(id|no|code)?|id_product|pid|sku"
)
SCRIPT_SUFFIX = re.compile(r"\.(php|aspx?|jsp|cgi|cfm|do|s?html?)$")

_HANDLER = re.compile(
    r"([-_]?(index|default|main|shop|store|catalog(ue)?|products?|produ[ck]to?|produit|items?|goods"
    r"|arti(cle|kel)|[ck]ategor(y|ie)|view|show|display|details?|info|list|page|p|c))*"
)


def is_handler(path: str) -> bool:
    """Whether a path such as /product.php says nothing until its query does."""
    last = path.rstrip("/").rpartition("/")[2].lower()
    return len(last) < 40 and _HANDLER.fullmatch(SCRIPT_SUFFIX.sub("", last)) is not None

"""Scores the automatic reading on pages of Zyte's product extraction benchmark.

The folder holds ground-truth.json and html/<id>.html.gz. A page's prediction is its first item.
"""

import argparse
import gzip
import json
import statistics
import time
from collections import Counter
from decimal import Decimal
from pathlib import Path

from crawlbeat.extraction.document import parse_html
from crawlbeat.extraction.reading import read_products

# Their labels read a thousands separator as a decimal point.
MISLABELLED_PRICES = ("0bf9a33384", "0d1c8923ac", "8cb33a3e85")
STOCK_LABELS = {"in_stock": "InStock", "preorder": "InStock", "out_of_stock": "OutOfStock"}
COMPARED_AS = {"price": Decimal, "sku": str, "availability": lambda v: STOCK_LABELS.get(v, v)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1), help="only every other page, by id")
    parser.add_argument("--misses", action="store_true", help="print each wrong or missing value")
    options = parser.parse_args()

    pages = sorted(json.loads((options.folder / "ground-truth.json").read_bytes()).items())
    if options.half is not None:
        pages = pages[options.half :: 2]
    counts = {name: Counter[str]() for name in COMPARED_AS}
    parsing, reading = [], []
    for page, truth in pages:
        body = gzip.decompress((options.folder / "html" / f"{page}.html.gz").read_bytes())
        started = time.process_time()
        document = parse_html(body, "text/html; charset=utf-8", truth["url"])
        parsed = time.process_time()
        products = read_products(document)
        parsing.append(parsed - started)
        reading.append(time.process_time() - parsed)
        for name, comparable in COMPARED_AS.items():
            if name == "price" and page.startswith(MISLABELLED_PRICES):
                continue
            accepted = truth.get(name) or []
            value = products[0].fields.get(name) if products else None
            right = value is not None and comparable(value) in map(comparable, accepted)
            counts[name].update(
                right=right,
                wrong=value is not None and not right,
                missed=bool(accepted) and not right,
            )
            if options.misses and not right and (value or accepted):
                source = products[0].sources[name] if value else f"{len(products)} items"
                print(f"{page[:10]} {name}: {value} ({source}), accepted {accepted}")

    print(f"{len(pages)} pages")
    for name, count in counts.items():
        right, wrong, missed = count["right"], count["wrong"], count["missed"]
        print(
            f"{name:<13} F1 {2 * right / max(1, 2 * right + wrong + missed):.3f}"
            f"  precision {right / max(1, right + wrong):.3f}"
            f"  recall {right / max(1, right + missed):.3f}"
        )
    for name, seconds in (("parsing", parsing), ("reading", reading)):
        median, most = statistics.median(seconds) * 1000, max(seconds) * 1000
        print(f"{name:<13} median {median:.1f} ms of CPU a page, at most {most:.1f} ms")


if __name__ == "__main__":
    main()

import json
import random
import re
from decimal import Decimal

import pytest

from crawlbeat.extraction.document import parse_json
from crawlbeat.extraction.reading import (
    availability,
    clean_text,
    display_price,
    machine_price,
)
from crawlbeat.extraction.structured.json_ld import read_block


@pytest.mark.parametrize(
    ("text", "expected", "price", "currency"),
    [
        ("$1,299.50", None, "1299.50", "USD"),
        ("$20", "CAD", "20", "CAD"),
        ("$20 CAD", None, "20", "CAD"),
        ("€20", "USD", "20", "EUR"),
        ("1\u202f299,95\xa0€", None, "1299.95", "EUR"),
        ("19€99", None, "19.99", "EUR"),
        ("1.299,- €", None, "1299", "EUR"),
        ("Rs. 1,23,456.50", "INR", "123456.50", "INR"),
        ("₹12,34,567", None, "1234567", "INR"),
        ("CHF 1’299.–", None, "1299", "CHF"),
        ("R$ 1.299,90", None, "1299.90", "BRL"),
        ("KD 12.750", None, "12.750", "KWD"),
        ("1만 2,900원", None, "12900", "KRW"),
        ("１，９８０円(税込)", None, "1980", "JPY"),
        ("1 299 руб.", None, "1299", "RUB"),
        ("199 kr", None, "199", None),
        ("$.99", None, "0.99", "USD"),
        ("0,125 €", None, "0.125", "EUR"),
        ("12,900", "KRW", "12900", "KRW"),
        ("20% off: $8", None, "8", "USD"),
        ("Was $20, now $15", None, "15", "USD"),
        ("10 - 20 €", None, "10", "EUR"),
        ("$20 $15", None, None, None),
        ("-$5", None, None, None),
        ("15%", None, None, None),
        ("1.2.3", None, None, None),
        ("Call us", "USD", None, "USD"),
    ],
)
def test_display_price(text, expected, price, currency):
    assert display_price(text, expected) == (price, currency)


@pytest.mark.parametrize(
    ("value", "price"),
    [
        ("1299.000", "1299.000"),
        ("1.299", "1.299"),
        ("19,99", "19.99"),
        ("1,460.50", "1460.50"),
        ("1.5E3", "1500"),
        (19.990000000000002, "19.99"),
        (12900.0, "12900"),
        (Decimal("1E+3"), "1000"),
        *[(bad, None) for bad in ("1e999999", "1e-999999", ".e1", "9" * 5000, -1, "-1", True, [1])],
        *[(bad, None) for bad in (float("nan"), float("inf"), Decimal("1e999999"), Decimal("NaN"))],
    ],
    ids=lambda value: str(value)[:12],
)
def test_machine_price(value, price):
    assert machine_price(value) == price


def test_a_dot_groups_thousands_in_a_currency_without_cents():
    assert machine_price("12.990", "CLP") == "12990"


def test_any_price_survives_any_spelling():
    rng = random.Random(4)
    for _ in range(2000):
        price = Decimal(rng.randrange(1, 10 ** rng.randrange(1, 13))).scaleb(-2)
        group, point = rng.choice([",.", ".,", " ,", "\xa0,", "'.", " ."])
        number = f"{price:,.2f}".translate({ord(","): group, ord("."): point})
        text = rng.choice(["€{}", "{} €", "EUR {}", "Price: {}€ incl. VAT"]).format(number)
        assert display_price(text) == (f"{price:.2f}", "EUR"), text
        assert Decimal(machine_price(parse_json(f"{price:.2f}"))) == price


def test_any_text_gives_a_plain_decimal_or_nothing():
    rng = random.Random(5)
    pieces = [*"0123456789.,.,' -+eE$€%만천²٣९\x00", "USD", "kr", "was ", "000"]
    for _ in range(10_000):
        text = "".join(rng.choices(pieces, k=rng.randrange(10)))
        for price in (display_price(text)[0], machine_price(text)):
            assert price is None or re.fullmatch(r"[0-9]{1,16}(\.[0-9]+)?", price), text


@pytest.mark.parametrize(
    ("state", "values"),
    [
        (
            "in_stock",
            [
                "http://schema.org/InStock",
                "LimitedAvailability",
                "IN_STOCK",
                True,
                3,
                "12",
                "Only 2 left",
                "10 in stock",
                "En stock",
                "В наличии",
                "在庫あり",
            ],
        ),
        (
            "out_of_stock",
            [
                "https://schema.org/SoldOut",
                False,
                0,
                "0 in stock",
                "Not in stock",
                "Currently unavailable",
                "Nicht mehr lieferbar",
                "Rupture de stock",
                "No disponible",
                "Нет в наличии",
                "품절",
            ],
        ),
        ("preorder", ["schema:PreOrder", "BackOrder", "Available for pre-order", "Précommande"]),
        (None, [None, "", "Blue", [], float("nan"), "Email me when available"]),
    ],
)
def test_availability(state, values):
    assert [availability(value) for value in values] == [state] * len(values)


def test_clean_text():
    assert clean_text(" a\x00b\ud800\x1b \n\xa0c\x9f ") == "ab c"
    assert clean_text("x" * 10**6) == "x" * 2000
    assert [clean_text(value) for value in (12, 1.5, " ", None, {}, 10**5000)] == ["12", "1.5"] + [
        None
    ] * 4


@pytest.mark.parametrize(
    ("block", "value"),
    [
        ('{"a": "it\\\'s 5\\6",, "b": ,}', {"a": "it's 5\\6", "b": None}),
        ('{\n"a": "12" pan",\n"b": 1\n}', {"a": '12" pan', "b": 1}),
        ('{"a": "http://x/*y*/" // note\n}', {"a": "http://x/*y*/"}),
        ('{"a": 1},{"a": 2}', [{"a": 1}, {"a": 2}]),
        ('{"price": 12', None),
    ],
)
def test_mending_json_ld(block, value):
    assert read_block(block) == value


def test_mending_never_changes_a_value():
    rng = random.Random(6)
    pieces = [",]", ",}", "//", "/*", "*/", '"', "\\", "]]>", "<!--", "&quot;", ":", "\n", "a", " "]
    for _ in range(1000):
        value = {key: ["".join(rng.choices(pieces, k=5))] for key in "abc"}
        pairs = [f'"{key}": [{json.dumps(texts[0])},]' for key, texts in value.items()]
        broken = "{" + rng.choice([",", ",\n", ", /* x */"]).join(pairs) + ",}"
        assert read_block(rng.choice(["%s", "//<![CDATA[\n%s\n//]]>"]) % broken) == value
        assert read_block(broken[: rng.randrange(len(broken))]) is None

"""Template filters that format values for people."""

from datetime import datetime, timedelta, tzinfo
from decimal import Decimal, InvalidOperation

from crawlbeat.domain.catalogue.item import Availability
from crawlbeat.domain.common.time import describe_duration
from crawlbeat.domain.common.urls import absolute

STOCK: dict[str, str] = {
    Availability.IN_STOCK: "In stock",
    Availability.OUT_OF_STOCK: "Out of stock",
    Availability.PREORDER: "Pre-order",
}
# The colour of each state of a seller, schedule, run, step or item. Any other is grey.
TONES = {
    state: tone
    for tone, states in {
        "good": "ok active completed delivered in_stock",
        "busy": "crawling running preorder",
        "warn": "partial retrying late missed",
        "bad": "failed failing broken out_of_stock",
    }.items()
    for state in states.split()
}
SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "KRW": "₩", "INR": "₹"}
_SPANS = ((86_400, "d"), (3600, "h"), (60, "min"), (1, "s"))


def sentence(text: str) -> str:
    first = text.partition(" ")[0]
    # A host, an address or a field's name keeps its case.
    start = text[:1].upper() if first.rstrip(":,;").replace("-", "").isalpha() else text[:1]
    return start + text[1:] + ("" if text.endswith((".", "?", ":")) else ".")


def money(price: str | None, currency: str | None = None) -> str:
    if not price:
        return "–"
    try:
        amount = f"{Decimal(price):,f}"
    except InvalidOperation:
        amount = price
    if currency in SYMBOLS:
        return SYMBOLS[currency] + amount
    return f"{amount}\N{NO-BREAK SPACE}{currency}" if currency else amount


def percent(value: float) -> str:
    return f"{value:+,.{2 if abs(value) < 0.1 else 1}f}%".replace("-", "\N{MINUS SIGN}")


def web_url(url: str | None) -> str | None:
    """Returns a crawled URL if it is safe to link to, and None otherwise."""
    return absolute(url or "")


def short_url(url: str) -> str:
    return url.removeprefix("https://").removeprefix("http://").removesuffix("/")


def clock(moment: str, zone: tzinfo | None = None) -> str:
    """Formats a time in `zone`, or else in its own offset."""
    at = datetime.fromisoformat(moment)
    at = at.astimezone(zone) if zone else at
    return f"{at:%a} {at.day} {at:%b %Y, %H:%M}" + (f":{at:%S}" if at.second else "")


def relative(moment: str, now: datetime, zone: tzinfo) -> str:
    at = datetime.fromisoformat(moment)
    seconds = (at - now).total_seconds()
    if abs(seconds) >= 7 * 86_400:
        local = at.astimezone(zone)
        return f"{local.day} {local:%b %Y}"
    if -5 < seconds < 1:
        return "just now"
    length, unit = next(span for span in _SPANS if abs(seconds) >= span[0] * 0.99)
    amount = f"{round(abs(seconds) / length)} {unit}"
    return f"in {amount}" if seconds > 0 else f"{amount} ago"


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return "–"
    if milliseconds < 60_000:
        return f"{milliseconds / 1000:.1f} s"
    return describe_duration(timedelta(minutes=round(milliseconds / 60_000)))

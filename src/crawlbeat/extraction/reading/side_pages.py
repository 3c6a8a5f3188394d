"""Pages that repeat a product's name and price but are not its page: reviews, questions, mail."""

import re
from urllib.parse import parse_qsl

from crawlbeat.extraction.reading.subject import Subject, words

_TOPIC = re.compile(
    r"(?:(?:products?|customer|write|add|all)[_/-]?(?:a[_-])?)?"
    r"(?:reviews?(?:[_.](?:info|write|list))?|questions|ask[_-]?(?:a[_-])?question|"
    r"(?:tell|e?mail|send)[_-]?(?:to[_-])?(?:a[_-]?)?friend|bewertungen|avis|opiniones|recensioni|"
    r"opinie|otzyvy)(?:\.(?:php|html?|aspx))?"
)
_STEP = re.compile(r"\d*|add|new|write|create|list|view|send|product|id|category|page")
_ROUTE_PARAMETERS = frozenset({"main_page", "route", "controller", "page", "dispatch"})
_TITLE = re.compile(
    r"(?:(?:product |customer )?reviews(?::| for | of )|write (?:a|your) review\b|"
    r"ask a question\b|(?:tell|email) a friend\b|bewertungen (?:für|zu) |avis sur )",
    re.I,
)


def is_side_page(subject: Subject) -> bool:
    path, _, query = subject.document.url.lower().partition("?")
    routes = [value for name, value in parse_qsl(query) if name in _ROUTE_PARAMETERS]
    segments = path.split("/")[3:]
    while segments and _STEP.fullmatch(segments[-1]):
        segments.pop()
    for topic in (*routes, *segments[-1:]):
        if _TOPIC.fullmatch(topic):
            return words(topic.replace("-", " ")) != words(subject.name)  # it may be called that
    # A book may have such a title too, but its page claims to be a product's.
    return not subject.claims_product and any(map(_TITLE.match, subject.titles))

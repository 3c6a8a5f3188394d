"""A real shop on a loopback port, which tests change, watch and make misbehave.

    with Shop(products=20) as shop:
        shop.products["SKU-0003"].price = "4.50"
        shop.misbehave = lambda path: 503 if path == "/products/SKU-0007" else None
        shop.pages["/api/items?page=1"] = {"items": []}

`/` links to `/products`, whose pages (`a.next`, `?page=2`) link to `/products/SKU-0001`
(`a.product`), which holds JSON-LD. Paths are always written with their query.

A fault, or an entry of `pages`, is any of: a status, HTML as text or bytes, JSON as a dict or list,
a `Reply`, CAPTCHA, BLANK, TRUNCATED, DROPPED, `Stall(seconds)`, `redirect(to)`, or a function
from the `Request` to one of these.
"""

import json
import random
import threading
import time
from dataclasses import dataclass
from email.message import Message

from crawlbeat.demo.server import Reply, Request, ShopServer, with_etag
from crawlbeat.demo.storefront import Article, Storefront
from tests.support.ports import spare_port

__all__ = [
    "BLANK",
    "CAPTCHA",
    "DROPPED",
    "TRUNCATED",
    "Reply",
    "Request",
    "Shop",
    "Stall",
    "redirect",
]

CAPTCHA = Reply(
    "<!doctype html><html><head><title>Just a moment...</title></head><body>"
    "<h1>Verify you are human</h1><p>Please complete the captcha to continue.</p>"
    '<form id="challenge-form"><div class="g-recaptcha"></div></form></body></html>'
)
BLANK = Reply("")
TRUNCATED = object()  # promises the whole page, sends half of it and hangs up
DROPPED = object()  # hangs up without a word


@dataclass(frozen=True)
class Stall:
    """Says nothing for this long, or until the shop stops, and then answers as usual."""

    seconds: float = 60


def redirect(to, status=301):
    return Reply(status=status, headers={"Location": to})


@dataclass
class Visit:
    path: str
    time: float  # time.monotonic() when the request arrived
    status: int | None  # None until it is answered
    headers: Message  # the request's; names are case-insensitive
    method: str
    body: bytes


class Shop:
    def __init__(
        self, products=20, page_size=10, sitemap=False, etags=True, host="127.0.0.1", port=0
    ):
        self.products = {}  # SKU → Article; set its name, price, availability or listed
        self.requests = []  # a Visit for each, in order of arrival
        self.most_connections = 0  # the most that were waiting for an answer at once
        self.robots = "User-agent: *\nAllow: /\n"  # None answers 404
        self.latency = 0.0  # seconds before every answer
        self.pages = {}  # path, with or without its query → a canned answer
        self.misbehave = lambda path: None
        self.sitemap, self.etags, self.host, self.port = sitemap, etags, host, port
        self._storefront = Storefront("Test shop", self.products, page_size)
        self._server = None
        self._lock = threading.RLock()
        self._busy = self._added = 0
        for _ in range(products):
            self.add()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self._stopped = threading.Event()
        self._server = ShopServer(self.host, self.port or spare_port(), self._answer)
        self.port, self.url = self._server.port, self._server.url  # the URL ends with a slash

    def stop(self):
        if self._server:
            self._server.stop()
            self._stopped.set()
            self._server = None

    def add(self, sku=None, name=None, price=None, availability="in_stock", listed=True):
        self._added += 1
        number = self._added
        sku = sku or f"SKU-{number:04}"
        price = price or f"{10 + number % 490}.99"
        self.products[sku] = Article(sku, name or f"Product {number}", price, availability, listed)
        return self.products[sku]

    def remove(self, sku):
        """Its page answers 404 from now on."""
        return self.products.pop(sku)

    def shuffle(self, seed):
        """Put the listing in another order."""
        with self._lock:
            for sku in random.Random(seed).sample(list(self.products), len(self.products)):
                self.products[sku] = self.products.pop(sku)

    def truth(self):
        """SKU → (name, price as text, availability), unlisted products included."""
        return {sku: (a.name, str(a.price), a.availability) for sku, a in self.products.items()}

    def paths(self):
        return [visit.path for visit in self.requests]

    def _answer(self, request):
        visit = Visit(
            request.path, time.monotonic(), None, request.headers, request.method, request.body
        )
        with self._lock:
            self.requests.append(visit)
            self._busy += 1
            self.most_connections = max(self.most_connections, self._busy)
        try:
            if self.latency:
                self._stopped.wait(self.latency)
            fault = self.misbehave(request.path)
            reply = self._usual(request) if fault is None else self._as_reply(fault, request)
            if self.etags and fault is None and "Content-Length" not in reply.headers:
                reply = with_etag(reply, request)
            visit.status = reply.status
            return reply
        finally:
            with self._lock:
                self._busy -= 1

    def _usual(self, request):
        for key in (request.path, request.path.partition("?")[0]):
            if key in self.pages:
                return self._as_reply(self.pages[key], request, self._built_in)
        return self._built_in(request)

    def _built_in(self, request):
        if request.path == "/robots.txt" and self.robots is not None:
            named = f"\nSitemap: {self.url}sitemap.xml\n" if self.sitemap else ""
            return Reply(self.robots + named, content_type="text/plain")
        with self._lock:
            if request.path == "/sitemap.xml" and self.sitemap:
                entries = "".join(
                    f"<url><loc>{self.url}{article.path[1:]}</loc></url>"
                    for article in self._storefront.listed()
                )
                return Reply(
                    '<?xml version="1.0" encoding="UTF-8"?>'
                    f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>',
                    content_type="application/xml",
                )
            return self._storefront.reply(request.path)

    def _as_reply(self, answer, request, usual=None):
        usual = usual or self._usual
        if callable(answer):
            answer = answer(request)
        if answer is DROPPED:
            raise ConnectionAbortedError
        if answer is TRUNCATED:
            whole = usual(request)
            size = len(whole.content)
            headers = {"Content-Length": str(size), "Connection": "close"}
            return Reply(whole.content[: size // 2], whole.status, whole.content_type, headers)
        match answer:
            case Stall(seconds):
                self._stopped.wait(seconds)
                return usual(request)
            case int(status):
                return Reply("" if status in (204, 304) else f"<h1>Error {status}</h1>", status)
            case str() | bytes():
                return Reply(answer)
            case dict() | list():
                return Reply(json.dumps(answer), content_type="application/json")
        return answer

import pytest

from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.extraction.document import parse_html, parse_json

URL = "https://shop.example/p/stool"


@pytest.mark.parametrize(
    ("head", "content_type"),
    [("", "text/html; charset=koi8-r"), ('<meta charset="koi8-r">', "text/html")],
)
def test_a_charset_in_either_place(head, content_type):
    body = f"{head}<h1>Табурет</h1>".encode("koi8-r")
    assert parse_html(body, content_type, URL).tree.css_first("h1").text() == "Табурет"


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ('<base href="/en/"><link rel="Canonical" href="stool">', "https://shop.example/en/stool"),
        ('<link rel="canonical" href="//www.shop.example/s">', "https://www.shop.example/s"),
        ('<link rel="canonical" href="https://other.example/s">', URL),
        ('<link rel="canonical" href="/">', URL),
        ('<base href="javascript:0"><link rel="canonical" href="http://[">', URL),
    ],
)
def test_canonical_url(page, head, expected):
    assert page(head=head).canonical_url == expected


COSTLY = {
    "blocks": "<div>" * 40_000,
    "self-closed": "<div/>" * 40_000,
    "stray end tags": "<div></x>" * 20_000,
    "ignored end tags": "<span><div></span>" * 20_000,
    "end tags in comments": "<div><!--</div>-->" * 20_000,
    "end tags in attributes": '<div a="></div>">' * 20_000,
    "attributes of the body": "".join(f"<body a{n}>" for n in range(50_000)),
    "formatting round a cell": "".join(f"<p><b id={n}>" for n in range(900))
    + "<table><td></table>"
    + "<p>x" * 5000,
    "lists": "<li><dd>" * 20_000,
    "attributes": "<a " + " ".join(f"a{n}" for n in range(50_000)) + ">",
    "formatting": "<p>" + "".join(f"<b id={n}>" for n in range(900)) + "<p>x" * 5000,
}
SLOPPY = {
    "paragraphs": "<p>text" * 30_000,
    "items": "<ul>" + "<li><a href=x><span>text" * 10_000,
    "items with blocks": "<ul>" + "<li><div>text" * 10_000,
    "cells": "<table>" + "<tr><td><font size=2>a<td><b>b" * 10_000,
    "fonts": "<p><font size=2>text" * 10_000,
    "options": "<select>" + "<option>x" * 20_000,
    "definitions": "<dl>" + "<dt>a<dd>b" * 10_000,
    "drawings": "<svg>" + '<path d="M0 0"/>' * 20_000,
    "scripts": "<script>" + "'<div>'+" * 40_000 + "</script>",
    "long values": '<p data-x="' + " ".join(map(str, range(60_000))) + '">',
}


@pytest.mark.parametrize("shape", COSTLY)
def test_costly_pages_are_refused(shape):
    with pytest.raises(TaskFailure) as refusal:
        parse_html(COSTLY[shape].encode(), "text/html", URL)
    assert refusal.value.kind is ErrorClass.VALIDATION


@pytest.mark.parametrize("shape", SLOPPY)
def test_sloppy_pages_are_read(shape):
    assert parse_html(f"<h1>a</h1>{SLOPPY[shape]}".encode(), "text/html", URL).tree.css_first("h1")


def test_json_keeps_long_ids_and_takes_a_bom():
    assert parse_json(b'\xef\xbb\xbf{"id": 123456789012345678901234}') == {
        "id": 123456789012345678901234
    }
    assert parse_json("[" * 100 + "]" * 100)


@pytest.mark.parametrize(
    "body", ["", "<html>", '{"a": ', "[" * 101 + "]" * 101, "[" * 10**6, "9" * 10**5], ids=len
)
def test_bad_json_is_refused(body):
    with pytest.raises(TaskFailure) as refusal:
        parse_json(body)
    assert refusal.value.kind is ErrorClass.VALIDATION

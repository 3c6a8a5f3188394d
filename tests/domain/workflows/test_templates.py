import json
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawlbeat.domain.crawling.pages import Seller
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.workflows.model import Crawl, Http, Step
from crawlbeat.domain.workflows.templates import (
    FORM_TYPE,
    JSON_TYPE,
    redact,
    render,
    render_body,
    render_json,
    secret_names,
    seller_values,
)

VALUES = {
    "seller": seller_values(Seller("A & B", "https://shop.example/", {"code": "a/b", "url": "x"})),
    "run": {"scheduled_for": datetime(2027, 1, 2, tzinfo=UTC)},
    "steps": {"my-step": {"output": {"n": [1, 2], "t": "{secrets.K}"}, "error": None}},
    "secrets": {"K": "hidden"},
    "value": "..",
}
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@pytest.mark.parametrize(
    ("template", "into", "expected"),
    [
        (
            "{seller.url}/s/{seller.code}?q={seller.name}",
            "url",
            "https://shop.example/s/a%2Fb?q=A%20%26%20B",
        ),
        ("{run.scheduled_for} {steps.my-step.output.n.1}", "text", "2027-01-02T00:00:00Z 2"),
        ("{steps.my-step.output.t}{steps.my-step.error}", "header", "{secrets.K}"),
        ('{"a": {}} q{{{id}}}', "text", '{"a": {}} q{{id}}'),
    ],
)
def test_rendering(template, into, expected):
    assert render(template, VALUES, into) == expected


def test_a_lone_placeholder_keeps_its_type():
    template = {"n": "{steps.my-step.output.n}", "text": ["n={steps.my-step.output.n}", 3]}
    assert render_json(template, VALUES) == {"n": [1, 2], "text": ["n=[1, 2]", 3]}


@pytest.mark.parametrize(
    "name", ["seller.nope", "seller.name.__class__", "steps.my-step.output.n.2", "value"]
)
def test_a_missing_or_unusable_value_is_named(name):
    with pytest.raises(TaskFailure, match=name) as failure:
        render(f"https://a.example/{{{name}}}", VALUES, "url")
    assert failure.value.kind == ErrorClass.VALIDATION


def test_output_is_bounded():
    with pytest.raises(TaskFailure, match="more than"):
        render("{v}" * 1000, {"v": "x" * 100_000}, "text")


def test_secret_names():
    http = Http(
        "{secrets.A}", headers={"k": "{secrets.B} {{secrets.X}}"}, json=[{"a": "{secrets.C}"}]
    )
    assert secret_names(Step("a", http=http)) == {"A", "B", "C"}
    assert secret_names(Step("a", crawl=Crawl(headers={"k": "{secrets.D}"}))) == {"D"}


@seeded
@given(st.text(min_size=1))
def test_a_value_never_leaves_its_place(text):
    values = {"v": text}
    url = urlsplit(render("https://a.example/p?a={v}&b=1", values, "url"))
    assert parse_qs(url.query) == {"a": [text], "b": ["1"]}
    assert parse_qs(render_body("a={v}&b=1", values, FORM_TYPE)) == {"a": [text], "b": ["1"]}
    body = render_body('{"a": "\\"{v}", "b":{v}}', values, JSON_TYPE)
    assert json.loads(body) == {"a": f'"{text}', "b": text}
    assert not set(render("x {v}", values, "header")) & set("\r\n\0")


@seeded
@given(st.text())
def test_a_secret_is_redacted_in_every_form_it_is_sent_in(text):
    secrets = {"K": f"SECRET{text}SECRET", "short": "SEC", "empty": ""}
    values = {"secrets": secrets}
    sent = [render("/{secrets.K}/", values, into) for into in ("url", "header", "text")]
    sent += [render_body("/{secrets.K}/", values, kind) for kind in (FORM_TYPE, "text/xml")]
    assert {redact(form, secrets) for form in sent} == {"/***/"}
    assert redact(render_body('"{secrets.K}"', values, JSON_TYPE), secrets) == '"***"'


@seeded
@given(st.lists(st.sampled_from([*'{}."\\ ', "seller", "name", "value", "0", "{seller.name}"])))
def test_any_template_renders_or_fails_as_invalid(pieces):
    try:
        assert "hidden" not in render_body("".join(pieces), VALUES, JSON_TYPE)
    except TaskFailure as failure:
        assert failure.kind == ErrorClass.VALIDATION

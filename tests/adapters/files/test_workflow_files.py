import json
import random
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

from crawlbeat.adapters.files.workflows.document import (
    InvalidWorkflow,
    document_of,
    load_stored,
    parse_workflow,
    to_yaml,
    workflow_from,
    workflow_schema,
)
from crawlbeat.domain.workflows.model import Crawl, Export, Http, Notify, Python

ROOT = Path(__file__).parents[3]
EXAMPLES = [path.read_text() for path in sorted((ROOT / "examples").glob("*.yaml"))]
EXAMPLES += re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.S)


def steps(*lines):
    return "name: w\nsteps:\n" + "".join(f"  - {line}\n" for line in lines)


def page(rules):
    return steps(f"{{name: a, crawl: {{pages: {{product: {rules}}}}}}}")


def field(rule):
    return page(f"{{items: {{fields: {{price: {rule}}}}}}}")


def problems(text):
    with pytest.raises(InvalidWorkflow) as refusal:
        parse_workflow(text)
    return refusal.value.problems


@pytest.mark.parametrize("text", EXAMPLES, ids=lambda text: re.search(r"name: (\S+)", text)[1])
def test_examples_fit_the_schema_and_survive_every_round_trip(text):
    workflow = parse_workflow(text)
    document = document_of(workflow)
    jsonschema.validate(yaml.safe_load(text), workflow_schema())
    jsonschema.validate(document, workflow_schema())
    assert load_stored(json.loads(json.dumps(document))) == workflow
    assert workflow_from(document) == workflow
    assert parse_workflow(to_yaml(workflow)) == workflow
    assert parse_workflow(json.dumps(document, indent="\t")) == workflow


def test_the_published_schema_is_current():
    assert json.loads((ROOT / "docs/workflow.schema.json").read_text()) == workflow_schema()


def test_the_start_page_survives_a_database_that_sorts_keys():
    workflow = parse_workflow((ROOT / "examples/marketplace-api.yaml").read_text())
    stored = json.loads(json.dumps(document_of(workflow), sort_keys=True))
    assert load_stored(stored).steps[0].crawl.start_page == "search"


def test_loading_a_stored_workflow_imports_no_parser():
    document = document_of(parse_workflow(field("{json: $.a}")))
    script = (
        "import sys; from crawlbeat.adapters.files.workflows.document import load_stored;"
        f"load_stored({document!r});"
        "print({'yaml', 'selectolax', 'aiohttp', 'jsonpath_rfc9535', 'regex'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_shorthands():
    a, b, c, d, e = parse_workflow(
        steps(
            "name: a\n    crawl:\n    timeout: 5m\n    retry_delay: 30",
            "{name: b, needs: a, python: ' reprice '}",
            "{name: c, notify: team, http: null}",
            "{name: d, export: XLSX}",
            "{name: e, http: {url: 'https://a.example/', json: false}}",
        )
    ).steps
    assert (a.crawl, a.timeout, a.retry_delay) == (Crawl(), 300, 30)
    assert (b.needs, b.python) == (("a",), Python("reprice"))
    assert (c.notify, d.export) == (Notify("team"), Export(format="xlsx"))
    assert e.http == Http("https://a.example/", "POST", json=False)


def test_defaults_are_left_out_but_the_kind_stays():
    workflow = parse_workflow(steps("{name: a, when: success, crawl: {max_depth: 10}}"))
    assert document_of(workflow) == {"name": "w", "steps": [{"name": "a", "crawl": {}}]}


@pytest.mark.parametrize("text", ["no", "00731", "2027-01-02", "1.10", "1e3", "12:30", "true"])
def test_text_stays_text(text):
    assert (
        parse_workflow(field(f"{{value: {text}}}"))
        .steps[0]
        .crawl.pages["product"]
        .items.fields["price"]
        .value
        == text
    )


def test_free_form_values_follow_json_and_round_trip():
    args = "[no, 007, 7, 1.5, true, null, '7', '1e3', 2027-01-02, 'TRUE', '<<', {'<<': 1}]"
    workflow = parse_workflow(steps(f"{{name: a, python: {{function: f, args: {args}}}}}"))
    expected = ("no", "007", 7, 1.5, True, None, "7", "1e3", "2027-01-02", "TRUE", "<<", {"<<": 1})
    assert workflow.steps[0].python.args == expected
    assert parse_workflow(to_yaml(workflow)) == workflow


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(encoding):
    text = "---\n" + steps("{name: 상품, crawl: {}}")
    assert parse_workflow(text.replace("\n", "\r\n").encode(encoding)) == parse_workflow(text)


def test_anchors_and_merges():
    text = "x-base: &base {retries: 5, crawl: {}}\n" + steps("{<<: *base, name: a, retries: 1}")
    assert parse_workflow(text).steps[0].retries == 1


def test_a_mistake_has_its_line_path_and_a_suggestion():
    text = (ROOT / "examples/html-shop.yaml").read_text().replace("as: product", "as: prodcut")
    path = "steps[0].crawl.pages.listing.follow[1].as"
    assert problems(text) == [(11, path, 'unknown page "prodcut"; did you mean "product"?')]


def test_json_mistakes_have_lines_too():
    text = json.dumps({"name": "😀", "steps": [{"name": "a", "crwal": {}}]}, indent="\t")
    assert problems(text) == [(6, "steps[0].crwal", 'unknown key "crwal"; did you mean "crawl"?')]


BOMB = "x-0: &a0 [x, x]\n" + "".join(f"x-{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
HTTP = "{name: a, http: {url: 'https://a.example/', %s}}"
REFUSED = [
    ("", "a workflow is a mapping"),
    ("name: w", '"steps" is missing'),
    ("name: w\nsteps: []", "may not be empty"),
    ("name: w\nname: v", "already on line 1"),
    ('{"name": "w",\n"name": "v"}', "already on line 1"),
    ("name: w\nsteps:\n\t- name: a", "not tabs"),
    ("```yaml\nname: w\n```", "remove the ``` lines"),
    ("name:\xa0w\nsteps: []", "non-breaking"),
    ('// mine\n{"name": "w",\n"steps": []}', "remove the comment"),
    ("name: w\n---\nname: v", "a second"),
    ("name: !!python/name:os.system x", "not supported"),
    ("name: &a [*a]", "no anchor"),
    ("name: w\0", "control character"),
    ('name: "w\\0"', "NUL"),
    ('{"name": "\\ud800"}', "surrogate"),
    ('{"name": NaN}', "finite"),
    ("name: é".encode("cp1252"), "UTF-8"),
    ("#" * 300_000, "262,144 bytes"),
    ("[" * 100_000, "nest"),
    ("name: " + "[" * 40 + "]" * 40, "32 deep"),
    (BOMB, "20,000 values"),
    (f"x-a: &a {'x' * 100_000}\nx-b: [*a, *a, *a]", "262,144 bytes"),
    (steps(*(f"{{name: s{n}, crawl: {{}}}}" for n in range(101))), "at most 100"),
    (steps(f"{{name: {'a' * 65}, crawl: {{}}}}"), "at most 64"),
    (steps("{name: a, crawl: {}}").replace("w", "w" * 201, 1), "at most 200"),
    (steps("{name: a}"), "has none"),
    (steps("{name: a, crawl: {}, python: f}"), "has crawl and python"),
    (steps("{name: a, python: f}", "{name: a, python: f}"), "already named"),
    (steps("{name: abc, python: f}", "{name: b, needs: abd, python: f}"), 'did you mean "abc"'),
    (
        steps("{name: a, needs: b, python: f}", "{name: b, needs: a, python: f}"),
        "a needs b needs a",
    ),
    (steps("{name: a, when: allways, python: f}"), 'did you mean "always"'),
    (steps("{name: a, timeout: .nan, python: f}"), "timeout"),
    (steps("{name: a, timeout: soon, python: f}"), "timeout"),
    (steps("{name: a, timeout: 0, python: f}"), "greater than 0"),
    (steps("{name: a, notify: {channel: c, price_below: nan}}"), "finite"),
    (steps("{name: a, crawl: {start: [{seller.url}]}}"), 'quotes round "{seller.url}"'),
    (steps("{name: a, crawl: {start: '{seler.url}'}}"), 'did you mean "seller"'),
    (steps("{name: a, crawl: {start: '{{ seller.url }}'}}"), "one pair of braces"),
    (steps("{name: a, crawl: {start: 'file:///tmp/x'}}"), "not a web address"),
    (steps("{name: a, crawl: {start: '{seller.url}?k={secrets.K}'}}"), "secrets are allowed only"),
    (steps("{name: a, notify: {channel: c, message: '{secrets.K}'}}"), "secrets are allowed only"),
    (steps("{name: a, python: {function: f, args: '{secrets.K}'}}"), "secrets are allowed only"),
    (steps(HTTP % "body: '{secrets}'"), "name one of its parts"),
    (steps(HTTP % "body: '{steps.b.output}'", "{name: b, python: f}"), "not a step that this one"),
    (steps(HTTP % "body: '{run.id.x}'"), "has no parts"),
    (steps(HTTP % "headers: {'a b': c}"), "header's name"),
    (steps(HTTP % "method: get, json: {}"), "did you mean POST"),
    (page("{items: atuo}"), 'did you mean "auto"'),
    (page("{follow: {css: a}}"), '"as" is missing'),
    (page("{follow: {css: a, as: product, body: '{secrets.K}'}}"), "secrets are allowed only"),
    (page("{follow: {css: a, as: product, only_if_changed: true}}"), 'add "carry"'),
    (page("{items: auto, paginate: {cursor: {css: a}}}"), 'add "param"'),
    (page("{items: auto, follow: {json: $.a, as: product}}"), "both as JSON and as HTML"),
    (page("{items: {each: li, fields: {sku: $.id}}}"), "each entry is HTML"),
    (field("{value: '{carry.cost}'}"), 'unknown name "cost"'),
    (field("'b::text'"), "leave out ::text"),
    (field("{json: price}"), "not JSONPath"),
    (field("{json: '$..*..*..*'}"), 'two ".."'),
    (field("{json: '$.a[?count($.a[*]) > 1]'}"), "scans from"),
    (field("{regex: '('}"), "not a regular expression"),
    (field("{regex: '((a{999}){999}){999}'}"), "repeats too much"),
]


@pytest.mark.parametrize(("text", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_refusals_name_their_cause(text, cause):
    assert cause in "\n".join(map(str, problems(text)))


def test_a_step_may_use_what_its_needs_need():
    last = "{name: c, needs: b, notify: {channel: c, message: '{steps.a.output.n}'}}"
    text = steps("{name: a, python: f}", "{name: b, needs: a, python: f}", last)
    assert len(parse_workflow(text).steps) == 3


def test_a_document_that_holds_itself_is_refused():
    document = {"name": "w"}
    document["steps"] = [document]
    with pytest.raises(InvalidWorkflow, match="nested 32 deep"):
        workflow_from(document)


def accepted(read, source):
    try:
        workflow = read(source)
    except InvalidWorkflow as refusal:
        assert "\0" not in str(refusal) and str(refusal).encode()
        return False
    assert parse_workflow(to_yaml(workflow)) == workflow == workflow_from(document_of(workflow))
    return True


def test_damaged_files_are_read_or_refused():
    rng = random.Random(1)
    noise = [*"{}[]:,-#&*!|>'\"\n\t $.\\\0\x85\ud800é", "<<: ", "null", "{value}", "9" * 30, ""]
    outcomes = []
    for _ in range(600):
        text = rng.choice(EXAMPLES)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(noise) + text[at + rng.randint(0, 4) :]
        outcomes.append(accepted(parse_workflow, text))
    assert set(outcomes) == {True, False}


def test_any_value_anywhere_is_read_or_refused():
    rng = random.Random(2)
    odd = [None, True, 0, -1, 1.5, 1e308, 10**30, "", " ", "auto", "$", "{x", "\ud800", "a\x85b"]
    odd += [[], {}, [None], [[]], {"": None}, {"a": {"b": []}}, {1: 2}, {"\0": 1}, b"x"]
    documents = [json.dumps(document_of(parse_workflow(text))) for text in EXAMPLES]
    keys = sorted(set(re.findall(r'"(\w+)":', json.dumps(workflow_schema()))))
    outcomes = []
    for _ in range(1000):
        document = json.loads(rng.choice(documents))
        holders = [document]
        for holder in holders:
            children = holder.values() if isinstance(holder, dict) else holder
            holders += [child for child in children if isinstance(child, dict | list)]
        holder = rng.choice(holders)
        places = [*holder, rng.choice(keys)] if isinstance(holder, dict) else range(len(holder))
        holder[rng.choice(places)] = rng.choice(odd)
        outcomes.append(accepted(workflow_from, document))
    assert set(outcomes) == {True, False}

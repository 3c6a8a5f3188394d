import io
from pathlib import Path

import openpyxl
import yaml

from crawlbeat.application.workflows import exports
from crawlbeat.application.workflows.steps.functions import step
from tests.support.receivers import WebhookReceiver
from tests.support.world import CRAWL

EXAMPLES = Path(__file__).parents[4] / "examples"


def steps_of(name, **urls):
    text = (EXAMPLES / f"{name}.yaml").read_text()
    for word, url in urls.items():
        text = text.replace(f"https://{word}.example", url)
    return yaml.safe_load(text)["steps"]


def test_crawl_export_notify(office, shop):
    steps, seller = steps_of("crawl-export-notify"), office.seller(shop.url)
    with WebhookReceiver() as hook:
        office.channel(hook)
        assert office.perform(steps, seller).steps["tell-team"].status == "skipped"
        shop.products["SKU-0001"].price = "9.00"
        shop.products["SKU-0002"].price = "12.90"  # too small a drop
        output = office.perform(steps, seller).steps["sheet"].output
        message = hook.wait_for()[0].payload["data"]
    assert message["title"].startswith("Price drops at ")
    assert message["body"] == (
        f"Price drops\n• Product 1: 11.99 → 9.00 USD (-24.9%)\n  {shop.url}products/SKU-0001"
        f"\n\nExport: {output['link']}"
    )
    content = b"".join(exports.download(office.store, office.owner, output["id"])[1])
    rows = list(openpyxl.load_workbook(io.BytesIO(content)).active.values)[1:]
    assert sorted(row[4:6] for row in rows) == [(11.99, 9), (12.99, 12.9)]


def test_python_step(office, shop):
    @step
    def reprice(seller, margin):
        return {"margin": margin}

    with WebhookReceiver() as erp:
        run = office.perform(steps_of("python-step", erp=erp.url), office.seller(shop.url))
    assert [each.payload for each in erp.received] == [
        {"run": run.uuid, "result": {"margin": 0.15}}
    ]


def test_a_notify_step_tells_of_a_failure_and_waits_for_no_channel(office, shop):
    shop.misbehave = lambda path: 404
    tell = {"needs": "products", "when": "failure"}
    steps = [
        *CRAWL,
        tell | {"name": "plain", "notify": {"channel": "team"}},
        tell | {"name": "own", "notify": {"channel": "team", "message": "It {run.status}."}},
        tell | {"name": "lost", "notify": {"channel": "nobody"}},
    ]
    with WebhookReceiver() as hook:
        hook.status = 500
        office.channel(hook)
        run = office.perform(steps, office.seller(shop.url))
    assert run.steps["plain"].status == run.steps["own"].status == "completed"
    assert run.steps["lost"].error == 'there is no channel "nobody"'
    bodies = {task.payload["message"]["body"] for task in office.deliveries()}
    assert bodies == {"It failed.", f"products: {run.steps['products'].error}"}

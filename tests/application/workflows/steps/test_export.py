import csv
import io
from datetime import timedelta

import pytest

from crawlbeat.adapters.files.tables import stream_table
from crawlbeat.application.engine.handler import LeaseLost
from crawlbeat.application.engine.retention import Retention
from crawlbeat.application.runs.control import cancel
from crawlbeat.application.workflows import exports
from crawlbeat.application.workflows.steps.export_step import ExportStep
from crawlbeat.domain.common.errors import NotFound
from tests.support.office import Office
from tests.support.stock import add_items

EXPORT = [{"name": "sheet", "export": {"keep_days": 2}}]


@pytest.fixture
def office(store, monkeypatch):
    """On a clock that stands still, with 1,200 items and no engine."""
    monkeypatch.setattr("crawlbeat.application.workflows.steps.export_step.CHUNK_BYTES", 10_000)
    office = Office(store)
    seller = office.seller("https://shop.example/")
    items = [{"sku": f"{n:05}", "price": "1.50", "brand": "Ünï"} for n in range(1200)]
    store.write(add_items, office.rows("sellers")[0].uuid, *items)
    office.run_id = office.start(office.workflow(EXPORT), seller)
    return office


def prune(store):
    while store.write(Retention(store, *[timedelta(30)] * 3).prune):
        pass


async def test_a_file_is_shown_once_whole_and_kept_for_its_days(office, store, clock):
    (work,) = office.claim()
    done = await ExportStep(store, stream_table, "https://cb.example")(work)
    assert len(office.rows("export_chunks")) > 5
    assert office.do(exports.list_exports)["items"] == []
    office.complete_tasks([work], done)

    file, content = exports.download(store, office.owner, done.output["id"])
    rows = list(csv.DictReader(io.StringIO((whole := b"".join(content)).decode("utf-8-sig"))))
    assert [(r["sku"], r["brand"]) for r in rows] == [(f"{n:05}", "Ünï") for n in range(1200)]
    assert (file["rows"], file["size"]) == (1200, len(whole))
    assert done.output == {
        "id": file["id"],
        "rows": 1200,
        "url": "https://cb.example" + file["url"],
        "link": f"https://cb.example/exports/{file['id']}",
    }

    clock.advance(hours=47)
    prune(store)
    assert b"".join(exports.download(store, office.owner, file["id"])[1]) == whole
    clock.advance(hours=3)
    with pytest.raises(NotFound):
        exports.download(store, office.owner, file["id"])
    prune(store)
    assert office.rows("exports") == office.rows("export_chunks") == []


async def test_a_cancelled_export_stops_and_its_chunks_are_pruned(office, store, clock):
    def cancelling(*table):
        for number, piece in enumerate(stream_table(*table)):
            if number == 2:
                store.write(cancel, office.run_id)
            yield piece

    with pytest.raises(LeaseLost):
        await ExportStep(store, cancelling, "")(office.claim()[0])
    assert office.rows("export_chunks") and not office.do(exports.list_exports)["items"]
    clock.advance(hours=3)
    prune(store)
    assert office.rows("exports") == office.rows("export_chunks") == []

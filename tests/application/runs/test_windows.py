"""A list that searches a window of rows at a time still gives every match, once."""

from contextlib import closing

from benchmarks.filling import ADMIN, MINOR, fill, uuid
from crawlbeat.adapters.sql.catalogue.tables import changes
from crawlbeat.adapters.sql.store import SqlStore
from crawlbeat.application.catalogue import queries
from crawlbeat.application.runs import runs, tasks
from crawlbeat.domain.accounts.scope import ALL_OWNERS, OwnerScope

RARE = [1, 70, 71, 72, 73, 231, 300]


def test_short_pages_lose_nothing(blank_database_url, monkeypatch):
    monkeypatch.setattr(queries, "WINDOW", 70)
    monkeypatch.setattr(runs, "WINDOW", 70)
    monkeypatch.setattr(tasks, "WINDOW", 7)
    monkeypatch.setattr("crawlbeat.adapters.sql.tasks.queries._FEW_TASKS", 2)
    fill(blank_database_url, schedules=10, sellers=10, items=400, runs=400)
    with closing(SqlStore(blank_database_url)) as store:
        (admin,) = store.read(lambda tx: tx.user_queries.matching(ALL_OWNERS, id=ADMIN))
        crawl = store.read(lambda tx: tx.workflow_queries.matching(OwnerScope(MINOR)))[0].uuid
        with store.writing() as connection:
            connection.execute(changes.update().where(changes.c.id.in_(RARE)).values(kind="new"))

        def ids(work, follow="next_cursor", **filters):
            found, page = [], {"next_cursor": "", "resume_cursor": ""}
            while page["next_cursor"] is not None:
                page = store.read(work, admin, limit=2, cursor=page[follow], **filters)
                found += [each["id"] for each in page["items"]]
            return found

        new = [uuid(number) for number in RARE]
        assert ids(queries.list_changes, newest_first=True, kinds=["new"]) == new[::-1]
        for follow in ("next_cursor", "resume_cursor"):
            assert ids(queries.list_changes, follow, newest_first=False, kinds=["new"]) == new
        assert ids(runs.list_runs, workflow=crawl) == [uuid(number) for number in (4, 3, 2, 1)]
        failed = [uuid(number) for number in (301, 201, 101, 1)]
        assert ids(tasks.list_tasks, status="FAILED") == failed
        assert ids(tasks.list_tasks, schedule=uuid(4), status="FAILED") == failed[1:2]
        every_tenth = ids(tasks.list_tasks, seller=uuid(10))
        assert ids(tasks.list_tasks, schedule=uuid(10)) == every_tenth
        assert {uuid(number) for number in range(10, 401, 10)} <= set(every_tenth)

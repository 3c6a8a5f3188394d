"""Every list and dashboard page, and /metrics, over full tables. Each time is a median of three."""

import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import httpx

from benchmarks.filling import ADMIN, MAJOR, MINOR, fill, uuid
from benchmarks.harness import print_table
from benchmarks.serving import SHRINK, percentile, require, served
from crawlbeat.adapters.credentials import JwtSigner
from crawlbeat.adapters.sql.store import SqlStore
from crawlbeat.application.accounts import tokens
from crawlbeat.application.pagination import cursor_at
from crawlbeat.domain.accounts.scope import ALL_OWNERS, OwnerScope

ROWS, SCHEDULES, SELLERS = 1_000_000 // SHRINK, 100_000 // SHRINK, 10_000 // SHRINK
USERS = {"admin": ADMIN, "user with 99%": MAJOR, "user with 1%": MINOR}
SLOWEST = 8
KEY = "a key for this benchmark and nothing else"

# Each list, with its filters. Those marked ! must match nothing.
API = {
    "items": "seller_id={seller} !search=zzz search=mug !availability=preorder !removed=only"
    " availability=out_of_stock since=1h !seller_id={seller}&search=zzz",
    "changes": "seller_id={seller} order=newest !kind=removed !kind=removed&order=newest"
    " kind=price since=1h since=1h&order=newest run_id={row} item_id={row}"
    " !seller_id={seller}&kind=new",
    "runs": "schedule_id={seller} seller_id={seller} workflow_id={crawl} !workflow_id={call}"
    " status=completed status=failed !status=running !seller_id={seller}&status=missed"
    " !workflow_id={call}&status=completed !schedule_id={seller}&status=missed",
    "crawl/tasks": "schedule_id={seller} seller_id={seller} run_id={row} status=SUCCESS"
    " status=FAILED !status=RUNNING !seller_id={seller}&status=CANCELLED"
    " schedule_id={seller}&status=FAILED seller_id={seller}&status=FAILED",
    "schedules": "workflow_id={crawl} workflow_id={call} seller_id={seller} is_active=true"
    " !is_active=false !trigger_type=date !search=zzz search=schedule",
    "schedules/{seller}/history": "status=completed !status=missed",
    "sellers": "!search=zzz search=seller",
    **dict.fromkeys(["hosts", "workflows", "tokens", "secrets", "exports", "status"], ""),
    **dict.fromkeys(["channels", "alert-rules", "deliveries"], ""),
    **dict.fromkeys(["items/{row}/history", "runs/{row}/failures", "sellers/{seller}"], ""),
}
DASHBOARD = {
    "products": "seller={seller} search=zzz stock=preorder stock=removed",
    "changes": "seller={seller} kind=removed since=1h run={row} item={row}",
    "runs": "schedule={seller} seller={seller} status=failed status=missed",
    "schedules": "search=zzz state=active state=stopped",
    "sellers": "search=zzz troubled=1",
    **dict.fromkeys(["", "workflows", "channels", "secrets", "tokens", "hosts"], ""),
    **dict.fromkeys(["products/{row}", "runs/{row}", "sellers/{seller}", "schedules/{seller}"], ""),
    **dict.fromkeys(["sellers/new", "sellers/import", "schedules/new", "workflows/new"], ""),
}
FOR_ADMINS = ["/metrics", "/users", "/api/v1/users"]


def run(bench):
    with ExitStack() as stack:
        kinds = [
            kind
            for kind in bench.databases("sqlite", "postgresql")
            if re.search(bench.options.only, kind)
        ]
        urls = {kind: stack.enter_context(bench.database(kind)) for kind in kinds}
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda url: fill(url, SCHEDULES, SELLERS, ROWS, ROWS), urls.values()))
        times = {kind: time_all(bench, url) for kind, url in urls.items()}
    rows = {kind: summary(each) for kind, each in times.items()}
    print_table(f"Lists and pages with {ROWS:,} items, changes, tasks and runs (ms)", rows)
    for kind, each in times.items():
        slowest = sorted(each, key=each.get, reverse=True)[:SLOWEST]
        print_table(f"The slowest on {kind}", {name: {"ms": each[name]} for name in slowest})


def summary(times):
    figures = {"requests": len(times), "median": percentile(times.values(), 50)}
    figures |= {"p95": percentile(times.values(), 95), "slowest": max(times.values())}
    lasts = [name for name in times if name.endswith("?last page")]
    for label, suffix in (("first pages", ""), ("last pages", "?last page")):
        pages = [times[name.removesuffix("?last page") + suffix] for name in lasts]
        figures[label] = round(statistics.mean(pages), 1)
    return figures


def time_all(bench, database):
    times = {}
    with served(bench, database, secret_key=KEY) as server, closing(SqlStore(database)) as store:
        for who, user_id in USERS.items():
            token, session, workflows = store.write(sign_in, user_id)
            with httpx.Client(
                base_url=server.api.base_url.copy_with(path="/"),
                headers={"Authorization": f"Bearer {token}"},
                cookies={"crawlbeat_session": session},
                timeout=60,
            ) as client:
                for name, path, rows in requests(user_id, workflows):
                    samples = [timed(client, path, rows) for _ in range(3)]
                    times[f"{who}: {name}"] = round(statistics.median(samples), 1)
    return times


def sign_in(tx, user_id):
    (user,), signer = tx.user_queries.matching(ALL_OWNERS, id=user_id), JwtSigner(KEY)
    workflows = tx.workflow_queries.matching(OwnerScope(MINOR if user_id == MINOR else MAJOR))
    session = tokens.start_session(tx, user, signer)
    return tokens.access_token(tx, user, signer), session, [each.uuid for each in workflows]


def requests(user_id, workflows):
    """Each one's name and path, and whether it must have rows (None: either way)."""
    share = 100 if user_id == MINOR else 1
    ids = {"seller": uuid(SELLERS // share), "row": uuid(ROWS // share)}
    ids |= dict(zip(("crawl", "call"), workflows, strict=True))
    oldest = (ROWS // 100 if user_id == MAJOR else 0) + 90
    ends = {
        "items": (ROWS // share - 90,),
        "changes": (ROWS // share - 90,),
        "runs": (oldest,),
        "crawl/tasks": (oldest, oldest),
        "schedules": (max(SCHEDULES - 90 if share == 1 else SELLERS // 100 - 90, 0),),
        "sellers": (max(SELLERS // share - 90, 0),),
    }
    dashboard_ends = ends | {"products": ends["items"], "changes": (oldest,)}
    for prefix, lists, last in (("/api/v1/", API, ends), ("/", DASHBOARD, dashboard_ends)):
        for path, filters in lists.items():
            has_rows = True if lists is API and path in last else None
            yield prefix + path, prefix + path.format(**ids), has_rows
            for query in filters.split():
                name = f"{prefix}{path}?{query.lstrip('!')}"
                yield name, name.format(**ids), False if query[0] == "!" else None
            if path in last:
                cursor = cursor_at(*last[path])
                yield f"{prefix}{path}?last page", f"{prefix}{path}?cursor={cursor}", has_rows
    if user_id == ADMIN:
        yield from ((path, path, None) for path in FOR_ADMINS)


def timed(client, path, has_rows):
    began = time.perf_counter()
    answer = client.get(path)
    milliseconds = (time.perf_counter() - began) * 1000
    require(answer.status_code == 200, f"{path} gave {answer.status_code}")
    require(has_rows is None or bool(answer.json()["items"]) == has_rows, f"the rows of {path}")
    return milliseconds

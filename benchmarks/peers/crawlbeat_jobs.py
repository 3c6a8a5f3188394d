import time
from datetime import UTC, datetime, timedelta

import uvloop

from benchmarks.peers.tally import ADDED_SINGLY, JOBS, TRIGGER, URL, job, last_start, report
from crawlbeat import PersistentScheduler
from crawlbeat.adapters.sql.schedules.tables import schedules
from crawlbeat.adapters.sql.store import SqlStore


async def burst(scheduler):
    later = datetime.now(UTC) + timedelta(hours=12)
    cron = {"cron_expression": f"0 {later.hour} * * *", "timezone": "UTC"}
    add, when = (
        (scheduler.add_cron_job, cron) if TRIGGER == "cron" else (scheduler.add_date_job, later)
    )
    began = time.perf_counter()
    for number in range(JOBS):
        await add(job, when, str(number), args=[number])
        if number + 1 == ADDED_SINGLY:
            adding = (time.perf_counter() - began) / ADDED_SINGLY * 1000
    # As for the peers, the first firing is moved forward so that nobody waits for a full minute.
    due = datetime.now(UTC) + timedelta(seconds=2)
    with SqlStore(URL).writing() as connection:
        run_date = due if TRIGGER == "date" else None
        connection.execute(schedules.update().values(next_run_at=due, run_date=run_date))
    return {"seconds": await last_start() - due.timestamp(), "ms to add one": adding}


async def drain(scheduler):
    began = time.time()
    runs = await scheduler.enqueue_many(job, [(number,) for number in range(JOBS)])
    await last_start()
    await scheduler.wait(runs)
    return {"seconds": time.time() - began}


async def main():
    async with PersistentScheduler(URL) as scheduler:
        figures = await (drain if TRIGGER == "now" else burst)(scheduler)
    report(**figures)


uvloop.run(main())

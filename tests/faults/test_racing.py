"""Three schedulers race over a thousand schedules while the API changes them."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from crawlbeat.adapters.credentials import JwtSigner
from crawlbeat.application.accounts import tokens
from crawlbeat.domain.common.ids import new_uuid
from crawlbeat.domain.scheduling.schedule import Schedule
from tests.faults.installation import SECRET_KEY, Installation, Series
from tests.support.api import Client

EVERY = timedelta(seconds=2)
# The request, and whether it ends the schedule's due times.
ACTIONS = [
    ("POST", "/pause", None, True),
    ("DELETE", "", None, True),
    ("PUT", "", {"interval_seconds": 86_400}, True),
    ("PUT", "", {"name": "renamed"}, False),
    ("PUT", "", {"max_instances": 2, "overlap": "queue"}, False),
]


@pytest.mark.sampled("postgresql", "mariadb")
def test_three_schedulers_and_the_api_race_over_1000_schedules(database_url, tmp_path):
    with Installation(database_url, tmp_path) as site:
        site.outside.latency = 0
        api = site.start("api")
        for _ in range(3):
            site.start("scheduler")
        url = site.wait_for(lambda: re.search(r"Listening on (\S+)\n", api.log.read_text()), "it")
        site.wait_for(lambda: site.count("instances") == 4, "the schedulers")
        token = site.store.write(tokens.create_token, site.admin, JwtSigner(SECRET_KEY))["token"]
        schedules = add_schedules(site, 1000)

        def act(schedule, action):
            method, path, body, stops = action
            before = site.now()
            client.ok(method, f"/schedules/{schedule.uuid}{path}", body)
            if stops:
                site.series[schedule.id].stopped = before, site.now()

        chosen = site.chance.sample(schedules, 250)
        with Client(url[1], token) as client, ThreadPoolExecutor(4) as threads:
            list(threads.map(act, chosen, site.chance.choices(ACTIONS, k=len(chosen))))
        site.wait_for(lambda: site.count("schedule_history") >= 1500, "a second due time")
        site.stop_schedules()
        site.start("worker")
        assert site.finish()["runs"] >= 1000


def add_schedules(site, count):
    """All are due already, and again every two seconds."""
    workflow, now = site.world.workflow([site.call]), site.now()
    new = [
        Schedule(workflow, site.world.user, "race", new_uuid(), "interval", now, now)
        for _ in range(count)
    ]
    for schedule in new:
        schedule.interval, schedule.anchor_at = {"seconds": EVERY.seconds}, now - EVERY
        schedule.next_run_at = now
    site.store.write(lambda tx: tx.schedules.add(new))
    site.series.update({schedule.id: Series(now, EVERY) for schedule in new})
    return new

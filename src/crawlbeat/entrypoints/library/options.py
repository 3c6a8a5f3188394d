"""Turns the library's keywords into a schedule's fields. Most are APScheduler's keywords."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any, TypedDict

from crawlbeat.application.jobs import Wanted
from crawlbeat.domain.catalogue.seller import MAX_NAME
from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.text import checked_count, checked_text
from crawlbeat.domain.execution.run import JobSpec
from crawlbeat.domain.scheduling.cron.keywords import cron_from_keywords, zone_name
from crawlbeat.domain.scheduling.schedule import Schedule
from crawlbeat.domain.scheduling.spec import TRIGGER_FIELDS
from crawlbeat.entrypoints.library.arguments import checked_call
from crawlbeat.entrypoints.library.functions import Function

Moment = datetime | date | str


class JobOptions(TypedDict, total=False):
    args: Sequence[Any]
    kwargs: Mapping[str, Any]
    retries: int | None
    name: str
    description: str | None
    timezone: str | tzinfo
    start_date: Moment | None
    end_date: Moment | None
    jitter: int | None
    coalesce: bool
    max_instances: int
    misfire_grace_time: int | None
    overlap: str
    max_runs: int | None
    excluded_dates: Sequence[date | str] | None
    run_timeout_seconds: int | None
    pause_after_failures: int | None


TRIGGERS = ("cron", "interval", "run_date")

_FIELDS = {"start_date": "start_at", "end_date": "end_at", "jitter": "jitter_seconds"}
_KEYWORDS = {field: keyword for keyword, field in _FIELDS.items()} | {"interval_seconds": "seconds"}
_IN_TRIGGER_ARGS = ("timezone", *_FIELDS)
_KNOWN = {*JobOptions.__annotations__, *TRIGGERS}
_DEFAULTS = {
    field.name: field.default
    for field in fields(Schedule)
    if field.name != "name" and _KEYWORDS.get(field.name, field.name) in _KNOWN - {*TRIGGERS}
} | dict.fromkeys(TRIGGER_FIELDS["interval"])
_INSTEAD = {
    "replace_existing": "adding a job always updates the one with that id; leave this out",
    "next_run_time": "use start_date, or trigger_job to run it now",
    "executor": "async functions run on your loop and others in threads; leave this out",
    "jobstore": "a scheduler has one database; leave this out",
}


def wanted_job(function: Function, path: str, job_id: Any, options: Mapping[str, Any]) -> Wanted:
    """`options` are JobOptions and one of TRIGGERS."""
    if checked_text(job_id, "job_id", MAX_NAME) != job_id:
        raise Invalid("this may not begin or end with a space", field="job_id")
    for name in options.keys() - _KNOWN:
        known = ", ".join(JobOptions.__annotations__)
        raise Invalid(_INSTEAD.get(name, f"no such option; there are {known}"), field=str(name))
    rest = dict(options)
    call = checked_call(function, rest.pop("args", None), rest.pop("kwargs", None))
    retries = job_of(path, rest.pop("retries", None)).retries
    job = {"function": path, "retries": retries, "args": call.args, "kwargs": call.kwargs}
    spec = _DEFAULTS | _take_trigger(rest) | {"name": rest.pop("name", None) or job_id}
    for keyword, value in rest.items():
        if keyword in ("start_date", "end_date"):
            value = _moment(value)
        elif keyword == "timezone":
            value = "UTC" if value is None else zone_name(value)
        elif keyword == "jitter" and value is None:
            value = 0
        spec[_FIELDS.get(keyword, keyword)] = value
    return Wanted(job_id, job, spec)


def job_of(path: str, retries: int | None) -> JobSpec:
    checked = None if retries is None else checked_count(retries, "retries", 0, 100)
    return JobSpec(path, checked)


def in_keywords(error: Invalid) -> Invalid:
    """Renames the field of an error to the keyword that the caller used."""
    return Invalid(error.message, field=_KEYWORDS.get(error.field or "", error.field))


def _take_trigger(options: dict[str, Any]) -> dict[str, Any]:
    given = [name for name in TRIGGERS if name in options]
    if len(given) != 1:
        raise Invalid(f"give exactly one of {', '.join(TRIGGERS)}", field="trigger")
    value = options.pop(given[0])
    if given == ["cron"]:
        return {"trigger_type": "cron", "cron_expression": _expression(value, options)}
    if given == ["run_date"]:
        return {"trigger_type": "date", "run_date": _moment(value)}
    seconds = value.total_seconds() if isinstance(value, timedelta) else value
    return {"trigger_type": "interval", "interval_seconds": seconds}


def _expression(trigger_args: Any, options: dict[str, Any]) -> Any:
    """Moves into `options` what else the trigger's arguments say."""
    if isinstance(trigger_args, str):
        return trigger_args
    if not isinstance(trigger_args, Mapping):
        raise Invalid('give a dict, like {"cron_expression": "0 9 * * *"}', field="trigger_args")
    cron = {name: value for name, value in trigger_args.items() if value is not None}
    for name in _IN_TRIGGER_ARGS:
        if name in cron:
            if options.get(name) is not None:
                raise Invalid("give it in trigger_args or as a keyword, not both", field=name)
            options[name] = cron.pop(name)
    if "cron_expression" not in cron:
        return cron_from_keywords(cron | {"timezone": options.get("timezone")})[0]
    for name in cron.keys() - {"cron_expression"}:
        raise Invalid("this does not go with cron_expression", field=str(name))
    return cron["cron_expression"]


def _moment(value: Any) -> Any:
    is_a_day = isinstance(value, date) and not isinstance(value, datetime)
    return datetime.combine(value, time()) if is_a_day else value

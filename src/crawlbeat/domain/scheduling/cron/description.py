"""A cron expression in plain English."""

from collections.abc import Collection
from functools import lru_cache
from itertools import groupby

from crawlbeat.domain.scheduling.cron.firings import parsed
from crawlbeat.domain.scheduling.cron.syntax import cron_fields

_MOST_TIMES_LISTED = 8


@lru_cache(maxsize=4096)
def describe_cron(expression: str) -> str:
    fields = cron_fields(expression)
    values = parsed(f"{fields.minute} {fields.hour} {fields.day} * {fields.weekday}")
    months = parsed(f"* * * {fields.month} *").months
    days = {day for day in values.days if 1 <= day <= 31}
    weekdays = {day % 7 for day in values.weekdays if isinstance(day, int)}
    # cron-descriptor calls */2 "every 2 days", though a step starts again each month, and can
    # leave out the "or" between the day fields. So it is given values, one field at a time.
    on_days = "" if len(days) == 31 else _clause(f"{_listed(days, fields.day)} * *")
    on_weekdays = "" if len(weekdays) == 7 else _clause(f"* * {_listed(weekdays, fields.weekday)}")
    in_months = "" if len(months) == 12 else _clause(f"* {_listed(months)} *")
    if on_days and on_weekdays:
        which = on_weekdays.removeprefix("only ").removeprefix("on ")
        on_weekdays = f"{'only' if fields.both_days else 'or'} on {which}"
    elif not fields.both_days:
        on_days = on_weekdays = ""  # either will do, and one of them is every day
    clauses = [_times(values.minutes, values.hours), on_days, on_weekdays, in_months]
    return ", ".join(filter(None, clauses))


def _words(expression: str) -> str:
    from cron_descriptor import Options, get_description  # type: ignore[import-untyped]

    options = Options(use_24hour_time_format=True, locale_code="en_US")
    return str(get_description(expression, options))


def _clause(date_fields: str) -> str:
    return _words(f"0 0 {date_fields}").partition(", ")[2]


def _times(minutes: set[int], hours: set[int]) -> str:
    minute = _even_step(minutes, 60) or _listed(minutes)
    hour_step = _even_step(hours, 24)
    if hour_step == "*" or (hour_step and minutes == {0}):
        return _words(f"{minute} {hour_step} * * *")
    if len(minutes) * len(hours) <= _MOST_TIMES_LISTED:
        return f"At {_joined([f'{h:02}:{m:02}' for h in sorted(hours) for m in sorted(minutes)])}"
    spans = [f"from {run[0]:02}:00 to {run[-1]:02}:59" for run in _runs(hours)]
    if len(minutes) == 1 and len(spans) > 2:
        return _words(f"{minute} {','.join(map(str, sorted(hours)))} * * *")
    return f"{_words(f'{minute} * * * *')}, {_joined(spans)}"


def _joined(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _even_step(values: set[int], size: int) -> str | None:
    """*/15 is every 15 minutes, but */45 is not every 45."""
    step = size // len(values)
    if len(values) == 1 or values != set(range(0, size, step)) or size % step:
        return None
    return "*" if step == 1 else f"*/{step}"


def _runs(values: Collection[int]) -> list[list[int]]:
    groups = groupby(enumerate(sorted(values)), lambda pair: pair[1] - pair[0])
    return [[value for _, value in pairs] for _, pairs in groups]


def _listed(values: Collection[int], field: str = "") -> str:
    """The values, with runs as ranges, and then the field's terms such as L and 5#2."""
    terms: list[str] = []
    for run in _runs(values):
        terms += [f"{run[0]}-{run[-1]}"] if len(run) > 2 else map(str, run)
    terms += dict.fromkeys(term for term in field.split(",") if "L" in term or "#" in term)
    return ",".join(terms)

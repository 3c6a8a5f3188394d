"""Cron expressions as people type them, turned into the plain form that cronsim reads."""

import re
from functools import lru_cache
from typing import NamedTuple

from crawlbeat.domain.common.errors import Invalid

MAX_EXPRESSION_LENGTH = 200

_MACROS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_RANGE = re.compile(r"(?:\*|(?P<first>\w+)(?:-(?P<last>\w+))?)(?:/(?P<step>\d+))?", re.ASCII)
_WEEKDAY_OF_MONTH = re.compile(r"(?P<weekday>\w+?)(?:l|#(?P<nth>\d+))", re.ASCII)


class CronFields(NamedTuple):
    minute: str
    hour: str
    day: str
    month: str
    weekday: str
    both_days: bool  # a date must match `day` and `weekday`, not just one of them


class CronField(NamedTuple):
    label: str
    lowest: int
    highest: int
    names: str = ""

    def number(self, word: str) -> int:
        """The value of a number, a name or three or more letters of a name."""
        if word.isdigit():
            if not self.lowest <= int(word) <= self.highest:
                raise refusal(
                    f"{self.label} out of range: {word}; use {self.lowest} to {self.highest}"
                )
            return int(word)
        for number, name in enumerate(self.names.split(), self.lowest):
            if len(word) >= 3 and name.startswith(word):
                return number
        raise self.unreadable(word)

    def unreadable(self, term: str) -> Invalid:
        named = f", a name such as {self.names.split()[1][:3]}" if self.names else ""
        return refusal(
            f"{term!r} is not a valid {self.label}; use *, {self.lowest} to {self.highest}{named}, "
            "a list (1,3), a range (1-5) or a step (*/2)"
        )


MINUTE = CronField("minute", 0, 59)
HOUR = CronField("hour", 0, 23)
DAY = CronField("day of month", 1, 31)
MONTH = CronField(
    "month",
    1,
    12,
    "january february march april may june july august september october november december",
)
WEEKDAY = CronField("day of week", 0, 7, "sunday monday tuesday wednesday thursday friday saturday")


def refusal(message: str) -> Invalid:
    return Invalid(message, field="cron_expression")


def cron_fields(expression: str) -> CronFields:
    minute, hour, day, month, weekday = _five_fields(expression)
    # Crontab takes either day field unless one starts with a star. A leading + asks for both.
    both_days = day.startswith("*") or weekday.startswith(("*", "+"))
    return CronFields(
        plain_field(minute, MINUTE),
        plain_field(hour, HOUR),
        plain_field(day, DAY),
        plain_field(month, MONTH),
        plain_field(weekday.removeprefix("+"), WEEKDAY),
        both_days,
    )


def _five_fields(expression: str) -> list[str]:
    if len(expression) > MAX_EXPRESSION_LENGTH:
        raise refusal(
            f"longer than {MAX_EXPRESSION_LENGTH} characters; shorten it with ranges and steps"
        )
    text = expression.strip().lower()
    if text.startswith("@") and text not in _MACROS:
        raise refusal(f"{text!r} is not a time schedule; use five fields or {', '.join(_MACROS)}")
    fields = _MACROS.get(text, text).replace("?", "*").split()
    if len(fields) != 5:
        fix = (
            "tools disagree on further fields, so leave out seconds, the year and any command"
            if len(fields) > 5
            else "'0 9 * * 1-5' is 09:00 on weekdays"
        )
        raise refusal(
            "five fields required (minute, hour, day of month, month, day of week), "
            f"not {len(fields)}; {fix}"
        )
    return fields


@lru_cache(maxsize=4096)
def plain_field(text: str, field: CronField) -> str:
    return ",".join(_plain_term(term, field) for term in text.split(","))


def _plain_term(term: str, field: CronField) -> str:
    if field is DAY and term in ("l", "lw"):
        return term.upper()
    if field is WEEKDAY and (found := _WEEKDAY_OF_MONTH.fullmatch(term)):
        weekday = field.number(found["weekday"]) % 7
        if found["nth"] is None:
            return f"{weekday}L"
        if not 1 <= int(found["nth"]) <= 5:
            raise refusal(f"in {term}, the occurrence must be 1 to 5; {weekday}L is the last one")
        return f"{weekday}#{int(found['nth'])}"
    found = _RANGE.fullmatch(term)
    if not found:
        raise field.unreadable(term)
    span = _plain_span(found["first"], found["last"], field) if found["first"] else "*"
    if found["step"] is None:
        return span
    step, longest = int(found["step"]), field.highest - field.lowest + 1
    if not 1 <= step <= longest:
        raise refusal(
            f"in {term}, the {field.label} step must be 1 to {longest}; "
            "for a longer step, use an interval instead of cron"
        )
    return f"{span}/{step}"


def _plain_span(first: str, last: str | None, field: CronField) -> str:
    start = field.number(first)
    if last is None:
        return str(start)
    end = field.number(last)
    if field is WEEKDAY and start > end == 0:
        end = 7
    if end < start:
        raise refusal(
            f"the {field.label} range ends before it starts: {first}-{last}; "
            f"write {start}-{field.highest},{field.lowest}-{end}"
        )
    return f"{start}-{end}"

"""The options that `schedules add` and `schedules edit` share, and the spec built from them."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, Literal

import typer

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.time import parse_duration
from crawlbeat.entrypoints.cli.options import Cron, Every, Seller, Timezone, given, text_option

Text = str | None


def with_spec_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the parameters of `spec_of` in place of its `**options`."""
    signature = inspect.signature(command)
    own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
    shared = inspect.signature(spec_of).parameters.values()
    command.__signature__ = signature.replace(parameters=[*own, *shared])  # type: ignore[attr-defined]
    return command


def spec_of(
    *,
    seller: Seller = None,
    every: Every = None,
    cron: Cron = None,
    at: Annotated[Text, text_option("TIME", "Fire once, at this time in the zone.")] = None,
    timezone: Timezone = None,
    name: Annotated[Text, text_option("TEXT", "What to call it.")] = None,
    description: Annotated[Text, text_option("TEXT", "A note for people.")] = None,
    start: Annotated[Text, text_option("TIME", "Do not fire before this.")] = None,
    end: Annotated[Text, text_option("TIME", "Do not fire after this.")] = None,
    exclude: Annotated[
        list[str] | None, text_option("DATE", "Skip a day. May be repeated.")
    ] = None,
    jitter: Annotated[Text, text_option("DURATION", "Fire later by a fixed share of this.")] = None,
    grace: Annotated[Text, text_option("DURATION", "How late to run after downtime.")] = None,
    timeout: Annotated[Text, text_option("DURATION", "Fail a run that takes longer.")] = None,
    coalesce: Annotated[
        bool | None, typer.Option(help="After downtime, run only the latest due time; the default.")
    ] = None,
    overlap: Annotated[
        Literal["skip", "queue", "cancel"] | None,
        typer.Option(help="If the last run is still under way. The default is skip."),
    ] = None,
    max_instances: Annotated[Text, text_option("N", "How many runs may go at once.")] = None,
    max_runs: Annotated[Text, text_option("N", "Finish after N runs.")] = None,
    pause_after_failures: Annotated[Text, text_option("N", "That many in a row.")] = None,
) -> dict[str, Any]:
    """Returns a spec with only the options that were given. The word "none" clears a field."""
    from crawlbeat.domain.scheduling.spec import typed_timing

    if len(given(every=every, cron=cron, at=at)) > 1:
        raise Invalid("give only one of --every, --cron and --at")
    spec = given(name=name, description=description, timezone=timezone)
    spec |= given(coalesce=coalesce, overlap=overlap)
    if at is not None:
        spec |= {"trigger_type": "date", "run_date": at}
    elif every is not None or cron is not None:
        spec |= typed_timing(every, cron)
    if exclude:
        spec["excluded_dates"] = [day for day in exclude if day != "none"]
    if jitter is not None:
        spec["jitter_seconds"] = 0 if jitter == "none" else _seconds(jitter, "jitter_seconds")
    readers: dict[Callable[[str, str], object], dict[str, str]] = {
        _as_typed: given(seller_id=seller, start_at=start, end_at=end),
        _seconds: given(misfire_grace_time=grace, run_timeout_seconds=timeout),
        _count: given(
            max_instances=max_instances,
            max_runs=max_runs,
            pause_after_failures=pause_after_failures,
        ),
    }
    for read, fields in readers.items():
        spec |= {key: None if text == "none" else read(text, key) for key, text in fields.items()}
    return spec


def _as_typed(text: str, field: str) -> str:
    return text


def _seconds(text: str, field: str) -> int:
    return 0 if text in ("0", "0s") else round(parse_duration(text, field).total_seconds())


def _count(text: str, field: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise Invalid("give a whole number", field=field) from None

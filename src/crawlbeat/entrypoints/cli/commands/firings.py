"""next: the coming firings of a cron expression."""

from datetime import UTC, datetime
from typing import Annotated

import typer

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.entrypoints.cli.options import Timezone, argument, text_option
from crawlbeat.entrypoints.cli.output import File, Format, Output
from crawlbeat.entrypoints.cli.terminal import say


def next_firings(
    expression: Annotated[str, argument("EXPR", "A cron expression, in quotes.")],
    timezone: Timezone = None,
    after: Annotated[
        str | None, text_option("TIME", "Count from this time; in the zone if it has no offset.")
    ] = None,
    count: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="How many.")] = 5,
    format: Format = None,
    output: File = None,
) -> None:
    """Describe a cron expression, and show when it fires next.

    \b
    Examples:
      crawlbeat next "0 9 * * 1-5" --timezone Asia/Seoul
      crawlbeat next "30 2 * * *" --timezone Europe/Berlin --after 2027-03-27 --count 3
    """
    from crawlbeat.application.schedules.views import preview
    from crawlbeat.domain.common.time import parse_moment
    from crawlbeat.domain.scheduling.spec import typed_timing

    out, start = Output(format, output), datetime.now(UTC)
    if after is not None:
        start = parse_moment(after, start, timezone or "UTC", "--after")
    try:
        found = preview(typed_timing(None, expression, timezone), start, count)
    except Invalid as error:
        error.field = None if error.field == "cron_expression" else error.field
        raise
    say(f"{found['description']} ({found['timezone']})")
    rows = [
        {**each, "day": f"{datetime.fromisoformat(each['local']):%A}", "utc": each["at"]}
        if out.format == "table"
        else each
        for each in found["firings"]
    ]
    out.rows(rows, ("day", "local", "utc") if out.format == "table" else ("at", "local"))

"""The command line. Commands call use cases as the first admin, and print the results.

To add a command, add its line to `app.py`.
"""

import gc
import os
import sys
from collections.abc import Sequence

import typer

from crawlbeat.domain.common.errors import CrawlbeatError, Invalid, NotFound
from crawlbeat.entrypoints.cli.app import root
from crawlbeat.entrypoints.cli.terminal import say

# Errors name the API's fields. This maps each field to the option that sets it.
_OPTIONS = {
    "cron_expression": "--cron",
    "every": "--every",
    "timezone": "--timezone",
    "since": "--since",
    "run_date": "--at",
    "start_at": "--start",
    "end_at": "--end",
    "seller_id": "--seller",
    "workflow_id": "--workflow",
    "misfire_grace_time": "--grace",
    "jitter_seconds": "--jitter",
    "run_timeout_seconds": "--timeout",
    "excluded_dates": "--exclude",
    "max_runs": "--max-runs",
    "max_instances": "--max-instances",
    "pause_after_failures": "--pause-after-failures",
    "vars": "--var",
    "kinds": "--kind",
    "min_drop_percent": "--min-drop",
    "digest_at": "--digest",
    "on_changes": "--no-changes",
}


def main() -> None:
    # Imports create many objects and no garbage, so frequent collections only waste time.
    gc.set_threshold(50_000)
    # A request releases the GIL at each query, and by default waits 5 ms to get it back.
    sys.setswitchinterval(0.0005)
    try:
        code = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 0
    gc.freeze()  # skip the final collection at exit
    sys.exit(code)


def run(arguments: Sequence[str]) -> int:
    """Gives the exit code: 0 for success, 2 for bad input and 1 for any other failure."""
    try:
        return int(root().main(arguments, "crawlbeat", standalone_mode=False) or 0)
    except CrawlbeatError as error:
        field = _OPTIONS.get(error.field or "", error.field)
        say(f"Error: {field}: {error.message}" if field else f"Error: {error.message}")
        return 2 if isinstance(error, Invalid | NotFound) else 1
    except typer.Abort:
        return 1
    except typer.TyperException as error:
        message = error.format_message()
        say(message if message.startswith("Usage:") else f"Error: {message}")
        return 2
    except OSError as error:
        say(f"Error: {error}")
        return 1

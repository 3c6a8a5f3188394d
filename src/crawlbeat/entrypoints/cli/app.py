"""The list of commands. Each is imported only when it is called."""

from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

# The name, "module:attribute" in `commands` (a function or a `group()`), and a summary.
COMMANDS = {
    "demo": ("demo:demo", "Watch a sample shop whose prices move."),
    "serve": ("serve:serve", "Run the scheduler, the worker, the API and the dashboard."),
    "worker": ("serve:worker", "Run a Celery worker."),
    "crawl": ("crawl:crawl", "Crawl a shop now and print its items."),
    "watch": ("watch:watch", "Crawl a shop on a schedule."),
    "extract": ("extract:extract", "Print the items of one page, and store nothing."),
    "items": ("catalogue:items", "Print the catalogue."),
    "changes": ("catalogue:changes", "Print what changed."),
    "next": ("schedules:next_firings", "Show when a cron expression fires."),
    "token": ("tokens:token", "Print a new API token."),
    "status": ("status:status", "Say what is wrong, if anything."),
    "sellers": ("sellers:app", "Add, import, list and change sellers."),
    "schedules": ("schedules:app", "Add, change, pause and trigger schedules."),
    "workflows": ("workflows:app", "Check, store and run workflows."),
    "runs": ("runs:app", "List, cancel and retry runs."),
    "tasks": ("tasks:app", "Look at the single requests and steps of runs."),
    "hosts": ("hosts:app", "See and set how fast each host is crawled."),
    "channels": ("channels:app", "Add and test the places that alerts go to."),
    "alerts": ("alerts:app", "Choose what each channel is told."),
    "exports": ("exports:app", "List and download the files that export steps wrote."),
    "secrets": ("secrets:app", "Store the secrets that workflows use."),
    "users": ("users:app", "Add and disable users, and let them in."),
    "tokens": ("tokens:app", "Make, list and revoke API tokens."),
    "db": ("db:db", "Upgrade, back up or move the database."),
}

_HELP = """Crawl shops on a schedule, keep their catalogues and report what changed.

\b
Examples:
  crawlbeat demo
  crawlbeat watch https://shop.example --every 6h
  crawlbeat serve
  crawlbeat changes --since 1d -o changes.xlsx
"""


def group(help: str | None = None) -> typer.Typer:
    """Help is plain text, because loading Rich to draw it would double the wait."""
    return typer.Typer(help=help, rich_markup_mode=None, add_completion=False, no_args_is_help=True)


class _LazyGroup(TyperGroup):
    def __init__(self, **attributes: Any) -> None:
        super().__init__(**attributes)
        for name, (_, summary) in COMMANDS.items():
            self.add_command(TyperCommand(name, short_help=summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in COMMANDS:
            self.add_command(_load(args[0]), args[0])
        return super().resolve_command(ctx, args)


def root() -> Any:
    app = typer.Typer(
        cls=_LazyGroup,
        help=_HELP,
        rich_markup_mode=None,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )

    @app.callback()
    def _(
        version: Annotated[
            bool,
            typer.Option("--version", callback=_version, is_eager=True, help="Print the version."),
        ] = False,
    ) -> None: ...

    return typer.main.get_command(app)


def _load(name: str) -> Any:
    module, _, attribute = COMMANDS[name][0].partition(":")
    found = getattr(import_module(f"{__package__}.commands.{module}"), attribute)
    if isinstance(found, typer.Typer):
        return typer.main.get_group(found)
    single = group()
    single.command(name)(found)
    return typer.main.get_command(single)


def _version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"crawlbeat {version('crawlbeat')}")
        raise typer.Exit

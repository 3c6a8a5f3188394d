"""Sets up the Jinja templates, with autoescaping on."""

import hashlib
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from crawlbeat.domain.common.text import counted
from crawlbeat.domain.scheduling.zones import zone_names
from crawlbeat.entrypoints.dashboard import formatting

STATIC = Path(__file__).with_name("static")


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        counted=counted,
        number="{:,}".format,
        sentence=formatting.sentence,
        money=formatting.money,
        percent=formatting.percent,
        web_url=formatting.web_url,
        short_url=formatting.short_url,
        clock=formatting.clock,
        relative=formatting.relative,
        duration=formatting.duration,
    )
    environment.globals.update(
        static=_static,
        zone_names=zone_names,
        STOCK=formatting.STOCK,
        TONES=formatting.TONES,
        SYMBOLS=formatting.SYMBOLS,
    )
    return environment


@cache
def _static(name: str) -> str:
    """Returns a URL with the file's hash in it, so that browsers never use a stale copy."""
    return f"/static/{name}?v={hashlib.sha256((STATIC / name).read_bytes()).hexdigest()[:10]}"

"""The modules of use cases, each loaded at its first use, so that --help loads none."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crawlbeat.application.accounts import access as access
    from crawlbeat.application.accounts import secrets as secrets
    from crawlbeat.application.accounts import sign_in as sign_in
    from crawlbeat.application.accounts import tokens as tokens
    from crawlbeat.application.accounts import users as users
    from crawlbeat.application.alerts import alert_rules as alert_rules
    from crawlbeat.application.alerts import channels as channels
    from crawlbeat.application.catalogue import imports as imports
    from crawlbeat.application.catalogue import sellers as sellers
    from crawlbeat.application.crawling import hosts as hosts
    from crawlbeat.application.runs import runs as runs
    from crawlbeat.application.runs import tasks as tasks
    from crawlbeat.application.schedules import schedule_control as schedule_control
    from crawlbeat.application.schedules import schedules as schedules
    from crawlbeat.application.schedules import shortcuts as shortcuts
    from crawlbeat.application.workflows import exports as exports
    from crawlbeat.application.workflows import workflows as workflows
else:
    _PACKAGES = {
        "access": "accounts",
        "users": "accounts",
        "alert_rules": "alerts",
        "channels": "alerts",
        "exports": "workflows",
        "hosts": "crawling",
        "runs": "runs",
        "schedule_control": "schedules",
        "schedules": "schedules",
        "secrets": "accounts",
        "sellers": "catalogue",
        "shortcuts": "schedules",
        "sign_in": "accounts",
        "tasks": "runs",
        "tokens": "accounts",
        "imports": "catalogue",
        "workflows": "workflows",
    }

    def __getattr__(name):
        if name not in _PACKAGES:
            raise AttributeError(name)
        return import_module(f"crawlbeat.application.{_PACKAGES[name]}.{name}")

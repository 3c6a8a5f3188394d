"""The declared schema: the tables of every subject."""

import crawlbeat.adapters.sql.accounts.tables
import crawlbeat.adapters.sql.alerts.tables
import crawlbeat.adapters.sql.catalogue.tables
import crawlbeat.adapters.sql.runs.tables
import crawlbeat.adapters.sql.schedules.tables
import crawlbeat.adapters.sql.service.tables
import crawlbeat.adapters.sql.tasks.tables
import crawlbeat.adapters.sql.workflows.tables  # noqa: F401
from crawlbeat.adapters.sql.core.tables import metadata

__all__ = ["metadata"]

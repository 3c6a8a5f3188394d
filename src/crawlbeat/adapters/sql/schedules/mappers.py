"""Maps schedule rows to schedules."""

from crawlbeat.adapters.sql.core.mappers import columns_of
from crawlbeat.adapters.sql.core.session import Row
from crawlbeat.adapters.sql.schedules.tables import schedules
from crawlbeat.domain.scheduling.schedule import Schedule

SCHEDULE_COLUMNS = columns_of(Schedule, schedules)


def schedule_from(row: Row) -> Schedule:
    return Schedule(*row)

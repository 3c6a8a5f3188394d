"""Host leases, heartbeats, counters and metadata, which all processes share."""

from sqlalchemy import BigInteger, Double, Integer, String, Text

from crawlbeat.adapters.sql.core.mappers import columns_of
from crawlbeat.adapters.sql.core.tables import counter, optional, required, table
from crawlbeat.adapters.sql.types import Document, Moment
from crawlbeat.domain.execution.hosts import Host

hosts = table(
    "crawlbeat_hosts",
    required("name", String(300), unique=True),
    optional("rate", Double),
    optional("connections", Integer),
    optional("holder", String(64)),
    optional("held_until", Moment),
    optional("wanted_by", String(64)),
    optional("wanted_until", Moment),
    optional("ready_at", Moment),
    optional("pause_reason", Text),
    counter("pause_seconds", Double),
    counter("waited", Double),
    counter("strikes"),
    counter("crawl_delay", Double),
    optional("saved_at", Moment),
)

instances = table(
    "crawlbeat_instances",
    required("name", String(64), unique=True),
    required("roles", Document),
    required("functions", Document),
    required("up_since", Moment),
    required("seen_at", Moment),
)

counters = table(
    "crawlbeat_counters",
    required("name", String(100), unique=True),
    required("value", BigInteger),
)

service_metadata = table(
    "crawlbeat_facts",
    required("name", String(100), unique=True),
    required("value", Text),
)

HOST_COLUMNS = columns_of(Host, hosts)

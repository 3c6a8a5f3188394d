"""Stores hosts, heartbeats, counters and metadata. Its status queries may read any table."""

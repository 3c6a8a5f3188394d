"""The tables of hosts, heartbeats and counters. Its status queries read any table."""

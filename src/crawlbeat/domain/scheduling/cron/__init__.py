"""Parses cron expressions and finds their firings. It uses only time zones and `common`."""

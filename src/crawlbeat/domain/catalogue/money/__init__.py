"""Parses prices and currencies. It uses only `common`."""

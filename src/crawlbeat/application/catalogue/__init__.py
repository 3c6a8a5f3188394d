"""Sellers, items and changes.

Only `sync` writes items, by the rules in `domain.catalogue`. Importing and deleting sellers also
changes their schedules and runs.
"""

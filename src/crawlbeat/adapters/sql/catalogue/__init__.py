"""Stores sellers, catalogues, items, changes, corrections and cached pages.

It also adds to the counter of changes, and reads runs and schedules to summarise a seller.
"""

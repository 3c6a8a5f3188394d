"""Reads what a page says to machines: JSON-LD, microdata, OpenGraph and embedded JSON.

It only reads the parsed page. `reading` decides which source to believe.
"""

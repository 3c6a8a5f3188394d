"""Reads what a page shows to a visitor: its price, stock and codes. Start at `product`.

It only reads the parsed page. `reading` decides which source to believe.
"""

"""Decides whether an item that the catalogue lacks is new in the shop, or was missed before.

It compares a crawl with the baseline that earlier crawls left, and does no I/O. Start at
`new_pages`.
"""

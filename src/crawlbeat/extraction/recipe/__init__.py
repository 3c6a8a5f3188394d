"""Crawls that follow a recipe: its selectors, fields, links and pagination.

It builds requests and reads responses, but does no I/O. Start at `plan`.
"""

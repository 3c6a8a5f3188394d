"""Decides whether a value that differs is a change or a correction. It does no I/O.

A correction is a difference that comes only from how the value was read. Start at `verdicts`.
"""

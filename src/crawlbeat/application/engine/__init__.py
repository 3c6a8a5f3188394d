"""Turns due schedules into finished runs.

It imports no feature. Features register their handlers and listeners in `registry`.
"""

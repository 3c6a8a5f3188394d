"""Schedules, their triggers and their misfire rules.

It does no I/O and knows nothing of workflows. From `execution` it takes only a run's status.
"""

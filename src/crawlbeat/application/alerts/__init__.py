"""Channels, rules and the delivery of alerts.

It reads changes and queues delivery tasks. On a run, it only records what was reported.
"""

"""Stores channels, rules and incidents. It also reads sellers, schedules and tasks."""

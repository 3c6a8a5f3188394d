"""Stores schedules. It touches no other table."""

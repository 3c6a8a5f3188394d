"""Schedules, their triggers and their misfire rules. It knows nothing of what they run."""

"""Dataclasses and pure rules. No I/O and no framework; the time is always an argument."""

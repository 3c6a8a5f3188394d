"""The schedules table. It writes no other."""

"""Runs, tasks, retries, host leases and heartbeats. It imports no feature."""

"""Runs, tasks, retries, host leases and heartbeats. It uses workflows and the state of a crawl."""

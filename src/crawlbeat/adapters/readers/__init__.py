"""Runs `extraction` in child processes. They touch neither the database nor the network."""

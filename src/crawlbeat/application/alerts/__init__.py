"""Channels, rules and deliveries. It listens for ended runs, and never changes one."""

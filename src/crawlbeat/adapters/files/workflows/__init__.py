"""Reads and writes workflows as YAML or JSON. It stores nothing."""

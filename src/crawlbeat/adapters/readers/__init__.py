"""Reads pages in child processes."""

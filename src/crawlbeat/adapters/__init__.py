"""Implements the application's ports on real databases, networks, processes and files.

It may import `extraction`, `application` and `domain`, but no entrypoint.
"""

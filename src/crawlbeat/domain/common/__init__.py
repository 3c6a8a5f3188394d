"""Errors, ids, URLs, text and time. It imports no other package of the project."""

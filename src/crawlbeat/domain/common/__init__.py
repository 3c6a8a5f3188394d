"""Errors, ids, URLs, text, time and the stored-JSON codec, which every other package uses.

It does no I/O. Of the other packages it imports only task failures and time zones.
"""

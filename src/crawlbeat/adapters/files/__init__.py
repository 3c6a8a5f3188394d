"""Reads and writes users' files: seller lists, workflow documents and exported tables.

It works on bytes and streams, and touches neither the database nor the network.
"""

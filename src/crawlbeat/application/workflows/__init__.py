"""Storing and running workflows, and the files that they export."""

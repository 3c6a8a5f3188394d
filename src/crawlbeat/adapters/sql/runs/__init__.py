"""Stores runs and prunes old history, which includes deleting tasks and outbox rows."""

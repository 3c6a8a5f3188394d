"""Stores tasks and their outbox. It writes no other table, and reads runs to list tasks."""

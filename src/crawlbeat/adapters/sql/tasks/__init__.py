"""The tables of tasks and their outbox. It writes no others."""

"""The runs table. Pruning a run also deletes its tasks."""

"""Lists runs and tasks, and starts, cancels and retries runs.

It changes runs through the engine's `RunWriter`, and requeues failed tasks itself.
"""

"""Use cases, as functions of a transaction, and the engine. All I/O goes through ports."""

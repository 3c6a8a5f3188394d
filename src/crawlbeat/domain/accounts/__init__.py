"""Users, credentials and secrets. Hashing and encryption are in the adapters."""

"""The commands, each loaded only when called. They call use cases and print."""

"""Dialects, sessions and SQL helpers that all subjects share. It imports no subject's tables."""

"""Dialects, sessions and helpers that all subjects share. It knows no subject."""

"""Sellers, items and changes. Only `sync` writes items; its rules are in `domain.catalogue`."""

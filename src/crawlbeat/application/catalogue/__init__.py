"""Brings catalogues up to date. The rules are in `domain.catalogue`."""

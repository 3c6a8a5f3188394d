"""Decides which product a sighting shows. It does no I/O.

`grouping` joins the sightings of one product, and `matching` finds each group's stored item.
"""

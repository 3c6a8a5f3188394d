"""Compares what a crawl saw with a catalogue. It does no I/O. Start at `comparison`.

`snapshot` summarises the crawl. `reconciliation` pairs what it saw with the stored items, by the
rules in `identity`. Then `values` decides what changed, `new_items` what is new and `absence` what
is gone. `updates` builds the rows to write.

A sighting is one product on one page. A group holds all the sightings of one product.
"""

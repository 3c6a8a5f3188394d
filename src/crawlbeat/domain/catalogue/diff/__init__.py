"""Compares what a crawl saw with a catalogue. Start at `comparison`.

`snapshot` sums the crawl up. `grouping` joins the sightings of one product, and `matching` and
`regrouping` find its item. `values` says what changed, `novelty` what is new, and `absence` what
is gone. `checks` says what must be fetched again first.
"""

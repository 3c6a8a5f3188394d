"""Compares what a crawl saw with a catalogue. Start at `comparison`.

`snapshot` sums the crawl up, and `census` finds which items it saw, by the rules in `identity`.
`values` says what changed, `novelty` what is new and `absence` what is gone. `updates` gives the
rows to write.
"""

"""What a page says to machines: JSON-LD, microdata, OpenGraph and embedded JSON."""

"""The public product JSON of shop platforms."""

"""Listing, starting, cancelling and retrying runs. It changes them through the engine."""

"""Bytes in, products and links out. It does no I/O."""

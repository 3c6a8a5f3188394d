"""Reads lists of sellers from text and spreadsheets. It stores nothing."""

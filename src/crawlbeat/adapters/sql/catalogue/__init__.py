"""The tables of sellers, items, changes and cached pages. It writes no others."""

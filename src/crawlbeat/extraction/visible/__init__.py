"""What a page shows to a visitor: its price, stock and codes."""

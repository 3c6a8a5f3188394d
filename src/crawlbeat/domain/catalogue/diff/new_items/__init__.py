"""Whether an item that a catalogue lacks is new in the shop. Start at `new_pages`."""

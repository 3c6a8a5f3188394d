"""Creating, listing and controlling schedules. The engine fires them."""

"""The tables of channels, rules and incidents. Deliveries are read from the tasks."""

"""Which product a sighting shows. `grouping` joins sightings, and `matching` finds their items."""

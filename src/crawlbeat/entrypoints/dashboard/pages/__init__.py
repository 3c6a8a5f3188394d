"""The dashboard's routes, one file per subject. They call use cases and render templates."""

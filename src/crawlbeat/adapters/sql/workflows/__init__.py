"""Stores workflows, their definitions and exported files. It also reads sellers for new runs."""

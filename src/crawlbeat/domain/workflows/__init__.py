"""Workflow definitions, recipes and templates. It runs nothing."""

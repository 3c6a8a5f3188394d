"""Crawls that follow a recipe."""

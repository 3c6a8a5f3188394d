"""Finds a shop's products from nothing but its URL."""

from crawlbeat.extraction.discovery.plan import AutoPlan

__all__ = ["AutoPlan"]

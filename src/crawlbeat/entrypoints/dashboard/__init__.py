"""The dashboard: server-rendered pages that call the same use cases as the API.

It is mounted on the API's application and shares its services.
"""

from crawlbeat.entrypoints.dashboard.app import add_dashboard

__all__ = ["add_dashboard"]

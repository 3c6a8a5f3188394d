"""The REST API, with one router per subject. Routes call use cases and hold no business rules."""

from crawlbeat.entrypoints.api.app import create_app

__all__ = ["create_app"]

"""Delivers tasks through Celery. It talks to the broker, never to the database."""

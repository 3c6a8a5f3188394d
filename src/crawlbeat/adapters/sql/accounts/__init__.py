"""Stores users, credentials, sign-in attempts and secrets. It touches no other tables."""

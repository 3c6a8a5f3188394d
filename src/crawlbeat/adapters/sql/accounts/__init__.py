"""The tables of users, credentials and secrets. It writes no others."""

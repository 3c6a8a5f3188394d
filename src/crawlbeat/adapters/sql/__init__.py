"""Storage on SQLite, PostgreSQL and MySQL. No other package imports SQLAlchemy.

Each subject has its tables, its commands (writes and locking reads) and its queries.
"""

"""Storage on SQLite, PostgreSQL and MySQL. No other package imports SQLAlchemy.

Each subject's folder has its tables, its commands (writes and locking reads) and its queries (plain
reads). They implement the ports in `application`, and `transaction` gathers them.
"""

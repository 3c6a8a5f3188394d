"""One module per command or group. They call use cases and print; `db` uses the SQL adapter."""

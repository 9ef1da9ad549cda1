"""The event log in SQLite, and the tables projected from it."""

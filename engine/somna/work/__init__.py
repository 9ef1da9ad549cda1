"""Tasks: what is ready, what is blocked, and the time that they took."""

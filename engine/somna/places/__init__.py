"""The memories of a place in the code, and those whose code has changed."""

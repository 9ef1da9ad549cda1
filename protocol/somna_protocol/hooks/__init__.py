"""The hooks that agents' hosts run during a session."""

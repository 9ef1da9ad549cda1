"""What agents' hosts run at the turns of a session."""

"""History: passages of past sessions and commits, kept on this machine as evidence to search."""

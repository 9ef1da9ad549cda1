"""Find what has rotted in rule files. It needs no store, and writes nothing."""

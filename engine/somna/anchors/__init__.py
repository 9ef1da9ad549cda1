"""Anchors: tying a memory to a place in the code, and telling what has become of that place."""

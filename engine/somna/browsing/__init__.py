"""Reads that list, group and count memories, and tell their history."""

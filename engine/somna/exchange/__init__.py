"""Carry memories in and out: imports, vaults, dumps and syncs."""

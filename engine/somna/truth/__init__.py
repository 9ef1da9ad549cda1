"""Whether memories still hold: commits that put them in doubt, `check` and `verify`."""

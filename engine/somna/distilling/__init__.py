"""Distilling: turn the stretches of history that are worth it into proposed memories."""

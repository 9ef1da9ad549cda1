"""The requests and results that callers see, kept apart from what is stored.

Once released, a field keeps its name, meaning and position. New ones go last and have defaults.
"""

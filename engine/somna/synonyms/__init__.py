"""The user's own synonyms: editing, measuring and suggesting them."""

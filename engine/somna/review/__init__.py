"""The review: what only a person or an agent can decide."""

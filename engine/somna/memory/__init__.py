"""Reading memories: finding them by id, presenting them, and telling their history."""

"""Exchange events with other copies of a store, through files or through git."""

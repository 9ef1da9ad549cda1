"""Report on the stores, check them, and repair them."""

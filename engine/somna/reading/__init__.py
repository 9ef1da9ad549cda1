"""What every read is built on: the view of which memories it sees, lookup, and presentation."""

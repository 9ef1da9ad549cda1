"""One document with all that bears on a topic, within a budget."""

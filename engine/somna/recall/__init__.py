"""Recall: words and meaning give candidates, activation spreads, and the best are chosen."""

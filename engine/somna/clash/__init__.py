"""Whether two texts contradict each other, or say the same. It reads texts, and knows no store."""

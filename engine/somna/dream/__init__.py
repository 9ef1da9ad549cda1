"""The dream: a pure plan, worked out without the write lock, and then applied as events."""

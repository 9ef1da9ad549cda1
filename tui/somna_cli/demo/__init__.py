"""What `somna demo` shows."""

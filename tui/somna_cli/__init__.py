"""The `somna` command: it parses, calls the engine and renders."""

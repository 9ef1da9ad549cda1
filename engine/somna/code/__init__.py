"""Source code as the engine sees it: files, the symbols they define, and their shapes."""

"""The files of rules that agents load, such as AGENTS.md: where they are, and what they say."""

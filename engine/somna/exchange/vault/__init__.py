"""A folder of Markdown files that stays in step with a store, both ways."""

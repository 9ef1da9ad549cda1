"""Pure functions over text: search terms, entities, token counts, safe display."""

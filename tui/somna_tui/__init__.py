"""The terminal interface. Textual screens belong here."""

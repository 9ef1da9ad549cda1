"""Turn results into lines of styled text. Nothing here calls the engine or holds state."""

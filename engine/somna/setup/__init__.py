"""Set up a project's store and the encoder."""

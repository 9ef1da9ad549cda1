"""Looking after the stores and the encoder."""

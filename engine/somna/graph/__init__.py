"""How memories connect: dependencies, `[[links]]`, neighbours and themes."""

"""What agents are told unasked: the brief, and the block in their rule files."""

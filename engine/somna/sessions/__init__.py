"""An agent's session: what it is told as it works, and what is kept when it ends."""

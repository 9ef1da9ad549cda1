"""What opens over a screen and asks for something."""

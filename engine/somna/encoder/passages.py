"""What the encoder reads of a memory. `text/chunks.py` then cuts that into chunks."""

# Raise this whenever a memory would get another vector, so that the stored ones are made anew.
RECIPE = 2
MOST_TOKENS = 512  # Of one chunk or question. The rest is not read.


def passage(title: str | None, text: str) -> str:
    return f"{title}\n{text}" if title else text

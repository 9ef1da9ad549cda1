"""What the encoder reads of a memory."""

from somna.text import terms

# Raise this whenever a memory would get another vector, so that the stored ones are made anew.
RECIPE = 1
CHUNK_TOKENS = 126  # With its two markers, the length that small sentence encoders are trained on.
CHUNK_OVERLAP = 24


def passage(title: str | None, text: str) -> str:
    """The encoder knows few products, so the kinds of those that the text names are added."""
    from somna.text.thesaurus import labels_for

    whole = f"{title}\n{text}" if title else text
    labels = labels_for(whole)
    return terms.with_names_split(f"{whole} ({', '.join(labels)})" if labels else whole)

"""Cut a long text into runs of whole sentences. Each is encoded, and can be shown, on its own."""

import re
from itertools import pairwise

CHUNK_BYTES = 500  # Bytes follow the number of tokens more closely than characters do.

_SENTENCE_END = r"(?<=[.!?])\s+(?![a-z\s])|(?<=[。！？])|\n\s*"


def sentences(text: str) -> list[str]:
    """With the white space after each, so that together they are the text."""
    ends = [0, *(match.end() for match in re.finditer(_SENTENCE_END, text)), len(text)]
    return [text[start:end] for start, end in pairwise(ends) if end > start]


def chunks(text: str) -> list[str]:
    if len(text.encode()) <= CHUNK_BYTES:
        return [text]
    found = [""]
    for sentence in sentences(text):
        is_long = len(sentence.encode()) > CHUNK_BYTES
        for piece in re.findall(r"\S{1,100}\s?|\s", sentence) if is_long else [sentence]:
            if len((found[-1] + piece).encode()) > CHUNK_BYTES:
                found.append("")
            found[-1] += piece
    return [chunk.strip() for chunk in found if chunk.strip()] or [""]

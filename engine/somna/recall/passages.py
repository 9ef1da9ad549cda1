"""Find the passage of a long memory that a question matched."""

from somna.encoder.passages import passage
from somna.recall.relevance import Relevance
from somna.text.chunks import chunks


def best_passage(relevance: Relevance, doc: int) -> str | None:
    """`None` if the memory is a single chunk."""
    record, part = relevance.corpus[doc].record, relevance.best_part(doc)
    found = chunks(passage(record.title, record.text))
    if len(found) < 2:
        return None
    scores = [relevance.weigh_words(part.words.coverage_of(chunk)) for chunk in found]
    alike = part.meaning.chunk_likenesses(doc) if part.meaning else []
    if len(alike) == len(found):  # The former default model's vectors may be of other chunks.
        scores = [score + relevance.trust * each for score, each in zip(scores, alike, strict=True)]
    best = scores.index(max(scores))
    return found[best] if best else found[0].removeprefix(record.title or "").strip() or found[1]

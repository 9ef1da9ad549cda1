"""Tell the user, once, when another encoder would serve them better."""

from collections.abc import Sequence

from somna.encoder.choice import SWITCH
from somna.encoder.files import ModelFiles
from somna.text.languages import is_english
from somna.workspace import Workspace

MULTILINGUAL = (
    "The encoder reads only English, and some of this is not. "
    "`somna model pull multilingual` switches to one that finds memories across languages."
)
FOREIGN_SHARE = 0.2
SAMPLE = 200


def advise_on_model(ws: Workspace, model: ModelFiles, texts: Sequence[str]) -> None:
    """`texts` are a question, or memories."""
    if needs_more_languages(model, texts):
        ws.tell_once("languages", MULTILINGUAL)
    elif ws.model.awaits_switch:
        ws.tell_once("encoder", SWITCH)


def needs_more_languages(model: ModelFiles, texts: Sequence[str]) -> bool:
    sample = texts[:SAMPLE]
    foreign = sum(not is_english(text) for text in sample)
    return model.profile.english_only and foreign > FOREIGN_SHARE * len(sample)

"""What the hooks say from history. A fault in it never costs an agent its memories."""

import re
from collections import Counter
from contextlib import AbstractContextManager

from somna import clock
from somna.api.quoting import quoted, short_ref, tagged
from somna.errors import SomnaError
from somna.history import failures
from somna.history import index as history_file
from somna.history.index import Index
from somna.text.instructions import own_words, telling, users_part
from somna.text.markdown import code_span, for_agents
from somna.text.shell import is_everyday, only_looks
from somna.workspace import Workspace

PROMPT_TOKENS = 750  # With headings and notes, under 900.
FEWEST_TERMS = 6
ENCODING_SECONDS = 0.15
MOST_RULINGS, MOST_COMMANDS = 5, 6
COMMAND_CHARACTERS = 400
FAULTS = (SomnaError, OSError)


def sets_a_task(prompt: str) -> bool:
    """It says enough to be understood without the conversation."""
    return len(telling(re.sub(r"\w+://\S+", " ", users_part(prompt)))) >= FEWEST_TERMS


def encode_newest(ws: Workspace, index: Index) -> None:
    from somna.history import meaning, scanning

    if encoder := ws.model.encoder():
        meaning.encode(index, encoder, scanning.timer(ENCODING_SECONDS), at_once=1)


def for_prompt(ws: Workspace, index: Index, prompt: str, session: str) -> tuple[str, list[str]]:
    """The outcomes that a prompt surely needs, and their refs."""
    from somna.history import reports

    found = reports.surest(ws, index, users_part(prompt), session, PROMPT_TOKENS)
    standing = [each for each in found if not each.undone]
    return quoted(standing), [short_ref(each.ref) for each in standing]


def for_failure(index: Index, command: str, error: str, told: set[str]) -> tuple[str, list[str]]:
    fix = next(failures.fixes(index, command, error), None)
    if not fix or fix.failure.ref in told or fix.steps == [command]:
        return "", []
    day = f"{clock.to_datetime(fix.failure.at).astimezone():%Y-%m-%d}"
    heading = f"The same error came on {day} ({for_agents(fix.failure.ref, 60)}):"
    *between, passed = fix.steps
    lines = [_ran("failed", fix.failure.text), *(_ran("then ran", step) for step in between)]
    return tagged(heading, [*lines, _ran("passed", passed)]), [fix.failure.ref]


def of_session(index: Index, session: str) -> str:
    """What a compaction may have lost: the user's rulings, and the commands that work."""
    from somna.history.stretches import stretches

    lines = []
    for source in index.sources_named(session):
        turns = [each.said.turn for each in stretches(index, 0, source) if each.is_users]
        for turn in turns[-MOST_RULINGS:]:
            typed = (s.text for s in index.in_turns(source, turn, turn) if s.kind == "typed")
            lines.append(f"> user: {for_agents(own_words(' '.join(typed)), 400)}")
        lines += (_ran("passed", line) for line in _working(index, source)[-MOST_COMMANDS:])
    return tagged("From earlier in this session:", lines)


def _working(index: Index, source: int) -> list[str]:
    """Those whose last run passed, and that were run again or mended a failure."""
    runs = index.select("source = ? AND kind = 'command'", [source])
    counts = Counter(said.text for said in runs if said.error is None)
    for failure in (said for said in runs if said.error):
        counts.update(failures.steps_after(index, failure)[-1:])
    last = {said.text: said for said in runs}
    return [
        said.text
        for said in sorted(last.values())
        if said.error is None and counts[said.text] > 1 and not only_looks(said.text)
        if not is_everyday(said.text)
    ]


def _ran(label: str, command: str) -> str:
    return f"> {label}: {code_span(command, COMMAND_CHARACTERS)}"


def opened(ws: Workspace) -> AbstractContextManager[Index]:
    """A hook does not wait for history. Having none is one of the `FAULTS`."""
    return history_file.opened(ws.project, patient=False)

"""Requests that change a store."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from somna.api.base import Decision, Id, Kind, Request, Scope, Share, Status, doc

_TARGET = "Each is `path`, `path::Class.method`, `path:line`, or a unique symbol."
_CITES = "Code that shows it, as `path::symbol` or `path`. Only a relevant change makes it stale."
Everywhere = Annotated[bool, doc("Let it hold on every branch, whatever code that has.")]
NotSecret = Annotated[bool, doc("Let in what only looks like a credential. Not for agents.")]


class NewMemory(Request, frozen=True):
    """A memory to store."""

    text: Annotated[str, doc("What to remember, as Markdown.")]
    kind: Annotated[Kind | None, doc("What sort of thing it is; `fact` by default.")] = None
    tags: Annotated[Sequence[str], doc("Labels to find and filter it by.")] = ()
    pinned: Annotated[bool, doc("Keep it at full strength.")] = False
    scope: Annotated[Scope, doc("`user` follows you into every project.")] = "project"
    title: Annotated[str | None, doc("A short name.")] = None
    aliases: Annotated[Sequence[str], doc("Other names for it.")] = ()
    private: Annotated[bool, doc("Mark it as never to be shared.")] = False
    confidence: Annotated[Share | None, doc("How sure you are, 0 to 1; 1 by default.")] = None
    importance: Annotated[Share | None, doc("How much it matters, 0 to 1; 0.5 by default.")] = None
    valid_from: Annotated[str | None, doc("When it became true; now by default.")] = None
    expires_at: Annotated[str | None, doc("When it stops being true.")] = None
    session: Annotated[str | None, doc("The session that it was learned in.")] = None
    anchors: Annotated[
        Sequence[str], doc(f"Code in which any change makes it stale. {_TARGET}")
    ] = ()
    status: Annotated[Status | None, doc("Make it a task.")] = None
    due: Annotated[str | None, doc("When the task is due.")] = None
    assignee: Annotated[str | None, doc("Whom the task is for.")] = None
    cites: Annotated[Sequence[str], doc(_CITES)] = ()
    replaces: Annotated[str | None, doc("A memory that says the same, or is now wrong.")] = None
    both_hold: Annotated[Sequence[str], doc("Memories that only seem to contradict it.")] = ()
    everywhere: Everywhere = False
    passage: Annotated[str | None, doc("The `ref` in history that it is distilled from.")] = None
    quotation: Annotated[str | None, doc("Words of that passage that show it, exactly.")] = None
    not_secret: NotSecret = False


class RememberMany(Request, frozen=True):
    memories: Annotated[Sequence[NewMemory], doc("Each as for `remember`.")]


class Confirm(Request, frozen=True):
    ids: Annotated[Sequence[str], doc("The memories that proved right.")]
    wrong: Annotated[bool, doc("They proved wrong: halve confidence and ask for review.")] = False
    reason: Annotated[str | None, doc("What was wrong.")] = None
    question: Annotated[str | None, doc("The question that they answered.")] = None


class Correct(Request, frozen=True):
    id: Annotated[str, doc("An id, a unique prefix, or words that only one current memory holds.")]
    text: Annotated[str, doc("What is true now.")]
    valid_from: Annotated[str | None, doc("When it changed; now by default.")] = None
    title: Annotated[str | None, doc("A new title.")] = None
    anchors: Annotated[Sequence[str], doc("Anchors to replace the old ones.")] = ()
    cites: Annotated[Sequence[str], doc("Citations to replace the old ones.")] = ()
    everywhere: Everywhere = False
    not_secret: NotSecret = False


class Update(Request, frozen=True):
    id: Id
    kind: Annotated[Kind | None, doc("A new kind.")] = None
    title: Annotated[str | None, doc("A new title; an empty one removes it.")] = None
    aliases: Annotated[Sequence[str] | None, doc("Replace all its aliases.")] = None
    private: Annotated[bool | None, doc("Whether it is never to be shared.")] = None
    confidence: Annotated[Share | None, doc("How sure you are, 0 to 1.")] = None
    importance: Annotated[Share | None, doc("How much it matters, 0 to 1.")] = None
    valid_from: Annotated[str | None, doc("When it became true.")] = None
    expires_at: Annotated[str | None, doc("When it stops being true, or `never`.")] = None
    tags: Annotated[Sequence[str] | None, doc("Replace all its tags; `tag` adds one.")] = None
    everywhere: Everywhere = False
    not_secret: NotSecret = False


class OneMemory(Request, frozen=True):
    id: Id


class Tag(Request, frozen=True):
    id: Id
    tags: Annotated[Sequence[str], doc("One or more tags. Their case does not matter.")]
    not_secret: NotSecret = False


class Forget(Request, frozen=True):
    id: Id
    reason: Annotated[str | None, doc("Why, for the log.")] = None


class MakeLink(Request, frozen=True):
    source: Id
    target: Id
    relation: Annotated[
        str,
        doc(
            "`relates_to`, `depends_on`, `context_for`, `supersedes`, `conflicts_with`, "
            "or a label of your own."
        ),
    ] = "relates_to"


class Unlink(Request, frozen=True):
    source: Id
    target: Id
    relation: Annotated[str | None, doc("The relation; by default all but `supersedes`.")] = None


class Anchoring(Request, frozen=True):
    id: Id
    targets: Annotated[Sequence[str], doc(_TARGET)]


class Verify(Request, frozen=True):
    ids: Annotated[Sequence[str], doc("The memories that still hold.")] = ()
    commit: Annotated[str | None, doc("Instead, all that this commit made stale or doubted.")] = (
        None
    )
    place: Annotated[
        str | None, doc("Instead, all that this symbol, file or folder made stale.")
    ] = None


class Ingest(Request, frozen=True):
    apply: Annotated[bool, doc("Store the facts. Without this, they are only shown.")] = False


class Dream(Request, frozen=True):
    dry_run: Annotated[bool, doc("Only show what it would do.")] = False
    all_projects: Annotated[bool, doc("Dream in every project that you have written to.")] = False
    full: Annotated[bool, doc("Compare all memories, and not only the new ones.")] = False


class Undo(Request, frozen=True):
    id: Annotated[
        str | None,
        doc("A dream's id, or the key of an action or a write; by default your last write."),
    ] = None


class Decide(Request, frozen=True):
    id: Annotated[str, doc("The id of a question or a group, or of a memory with one question.")]
    decision: Annotated[Decision, doc("What to do.")]
    keep: Annotated[str | None, doc("Of two memories, the one that stays.")] = None
    text: Annotated[str | None, doc("For `edit`, the new text.")] = None
    others: Annotated[Sequence[str], doc("More such ids, which get the same decision.")] = ()
    trust: Annotated[bool, doc("For `accept`, also trust the authors of what was synced.")] = False
    not_secret: NotSecret = False


class Init(Request, frozen=True):
    no_model: Annotated[bool, doc("Download nothing, and recall by words alone.")] = False
    here: Annotated[bool, doc("Keep the store in .somna/, moving it out of .git.")] = False
    no_rules: Annotated[bool, doc("Leave AGENTS.md and the other rule files alone.")] = False


class PullModel(Request, frozen=True):
    name: Annotated[
        str | None,
        doc("The encoder to use from now on: `default`, `multilingual`, a hub name or a folder."),
    ] = None


class Nothing(Request, frozen=True):
    pass

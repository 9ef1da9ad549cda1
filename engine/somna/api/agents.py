"""Requests about what agents are told."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from somna.api.base import Count, Request, doc

Host = Annotated[
    str | None,
    doc("The agent's host, such as `claude` or `codex`. Rules that it loads itself are left out."),
]
Transcript = Annotated[str, doc("The session's file. History takes it in only after a `scan`.")]


class Brief(Request, frozen=True):
    budget: Annotated[Count, doc("The most tokens that it may take.")] = 800
    host: Host = None


class Export(Request, frozen=True):
    dry_run: Annotated[bool, doc("Only say what would change.")] = False
    remove: Annotated[bool, doc("Remove Somna's blocks, and files left empty.")] = False
    correction: Annotated[
        str | None, doc("Only write this memory over the earlier version that a rule file has.")
    ] = None
    skill: Annotated[
        str | None, doc("Only write this procedure, by id or title, as a `SKILL.md`.")
    ] = None


class InSession(Request, frozen=True, kw_only=True):
    session: Annotated[str, doc("The host's id for the conversation.")]
    reader: Annotated[str, doc("A subagent's id, so that it is briefed separately.")] = ""
    host: Host = None
    seconds: Annotated[
        float | None, doc("After this time, memories whose code has changed are given unchecked.")
    ] = None
    heard: Annotated[
        bool, doc("If false, the host drops the answer, so it waits for the next `advise`.")
    ] = True


class BeginSession(InSession, frozen=True):
    resumed: Annotated[bool, doc("The agent still has its earlier briefing.")] = False
    compacted: Annotated[bool, doc("Its context was cut, so add what the session settled.")] = False
    transcript: Transcript = ""
    wiring: Annotated[
        str, doc("Which hook asks. Of two that report the same start, only one gets the brief.")
    ] = ""


class Advise(InSession, frozen=True):
    typed: Annotated[str | None, doc("A prompt that the user sent.")] = None
    paths: Annotated[Sequence[str], doc("Files that the agent is working with.")] = ()
    edited: Annotated[bool, doc("The agent has just edited those files.")] = False
    command: Annotated[str | None, doc("A shell command that it runs.")] = None
    error: Annotated[str | None, doc("What that command printed, if it failed.")] = None
    call: Annotated[
        str, doc("The command's id, if only the transcript says whether `error` is a failure's.")
    ] = ""
    transcript: Transcript = ""
    lines: Annotated[
        Sequence[int], doc("The first and last line at hand, if the work is on part of one file.")
    ] = ()


class EndTurn(Request, frozen=True):
    session: Annotated[str, doc("The host's id for the conversation.")]
    answer: Annotated[str, doc("The agent's last message, which may cite memories.")] = ""
    transcript: Transcript = ""


class EndSession(Request, frozen=True):
    session: Annotated[str, doc("The host's id for the conversation.")]
    typed: Annotated[Sequence[str], doc("The user's prompts, in case `advise` missed some.")] = ()
    edited: Annotated[Sequence[str], doc("Edited files, in case `advise` missed some.")] = ()
    seconds: Annotated[float, doc("The time allowed for a dream, and for reading new commits.")] = 0
    transcript: Transcript = ""

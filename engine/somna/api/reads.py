"""Requests that only read."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal

from somna.api.base import AllProjects, Count, Kind, Request, Scope, State, doc


class Filters(Request, frozen=True, kw_only=True):
    kinds: Annotated[Sequence[Kind], doc("Only memories of any of these kinds.")] = ()
    tags: Annotated[Sequence[str], doc("Only memories with all of these tags.")] = ()
    scope: Annotated[Scope | None, doc("Only this store.")] = None
    since: Annotated[str | None, doc("Only what became true at or after this time.")] = None
    until: Annotated[str | None, doc("Only what became true at or before this time.")] = None
    states: Annotated[Sequence[State], doc("Only memories in any of these states.")] = ()
    pinned: Annotated[bool, doc("Only pinned memories.")] = False


class Recall(Filters, frozen=True):
    query: Annotated[str, doc("A question, some words, or an identifier.")]
    limit: Annotated[Count, doc("The most hits to return.")] = 10
    at: Annotated[str | None, doc("Search what was true at this time.")] = None
    known_at: Annotated[str | None, doc("Search what was believed at this time.")] = None
    budget: Annotated[Count | None, doc("The most tokens that the hits may take.")] = None
    task: Annotated[str | None, doc("What you are working on; it breaks near-ties.")] = None
    file: Annotated[str | None, doc("The file you have open; it breaks near-ties.")] = None
    explain: Annotated[bool, doc("Show how each hit was found and scored.")] = False
    all_projects: AllProjects = False


class ListMemories(Filters, frozen=True):
    all: Annotated[bool, doc("Include dormant and past memories, and your own store.")] = False
    limit: Annotated[Count | None, doc("The most memories to return.")] = None
    offset: Annotated[Count, doc("How many to skip.")] = 0
    disputed: Annotated[bool, doc("Only memories that were reported wrong.")] = False
    working: Annotated[bool, doc("Only the working set: the 20 strongest, in that order.")] = False
    at: Annotated[str | None, doc("List what was true at this time.")] = None
    all_projects: AllProjects = False
    branch: Annotated[str | None, doc("All that was written on this branch, in any state.")] = None


class Groups(Request, frozen=True):
    by: Annotated[Literal["theme", "folder", "project"], doc("What to group by.")] = "theme"
    key: Annotated[str | None, doc("Only this group, with its memories.")] = None
    limit: Annotated[Count, doc("The most of its memories to return.")] = 100
    all_projects: AllProjects = False


class Entity(Request, frozen=True):
    term: Annotated[str, doc("A name, identifier or path.")]


class AsOf(Request, frozen=True):
    at: Annotated[str, doc("The time to look at.")]
    since: Annotated[str | None, doc("Show only what changed from this time on.")] = None


class Log(Request, frozen=True):
    limit: Annotated[Count, doc("The most events to return.")] = 20
    offset: Annotated[Count, doc("How many to skip.")] = 0
    since: Annotated[str | None, doc("Only events at or after this time.")] = None
    by: Annotated[str | None, doc("Only this author's events.")] = None
    dreams: Annotated[bool, doc("Include events written by dreams.")] = False


class About(Request, frozen=True):
    target: Annotated[str, doc("A folder, a file, `path::Class.method`, `path:line` or a symbol.")]
    history: Annotated[bool, doc("Add the commits and sessions that explain it.")] = False


class Audit(Request, frozen=True):
    files: Annotated[Sequence[str], doc("Files or folders; by default every rule file.")] = ()
    rules_only: Annotated[bool, doc("Pass over the named files that no host loads.")] = False


class Check(Request, frozen=True):
    all: Annotated[bool, doc("Also list memories whose code changed without bearing on them.")] = (
        False
    )
    since: Annotated[
        str | None, doc("Only what changed since the merge base with this revision.")
    ] = None


class Affected(Request, frozen=True):
    revision: Annotated[
        str, doc("A commit to compare the working tree with, or a range such as `main...HEAD`.")
    ] = "HEAD"


class Themes(Request, frozen=True):
    theme: Annotated[str | None, doc("Show one theme's page, by id or part of its name.")] = None


class Journal(Request, frozen=True):
    id: Annotated[str | None, doc("A dream's id; by default the latest.")] = None
    limit: Annotated[Count, doc("How many dreams.")] = 1
    all: Annotated[bool, doc("Include dreams that did nothing.")] = False


class Review(Request, frozen=True):
    id: Annotated[str | None, doc("Only this question or group, or the one about this memory.")] = (
        None
    )
    limit: Annotated[Count, doc("The most questions to return.")] = 20


class Growth(Request, frozen=True):
    since: Annotated[str, doc("When to count from.")] = "1 year ago"


class Annotate(Request, frozen=True):
    path: Annotated[str, doc("A file of the project.")]


class Hover(Request, frozen=True):
    path: Annotated[str, doc("A file of the project.")]
    line: Annotated[Count, doc("Counting from 1.")]
    column: Annotated[Count, doc("In characters, counting from 1.")]


class Titles(Request, frozen=True):
    title: Annotated[
        str, doc("Part of a title or alias, whatever its case, spaces and dashes.")
    ] = ""
    exact: Annotated[bool, doc("Match whole names; a `[[link]]`'s target comes first.")] = False
    limit: Annotated[Count, doc("The most titles to return.")] = 50

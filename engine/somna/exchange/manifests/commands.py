"""Choose one command for each purpose: the project's own or, failing that, its language's."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from somna.exchange.manifests.defaults import defaults_of
from somna.exchange.manifests.facts import Fact, is_quotable, quoted
from somna.exchange.manifests.files import Files
from somna.exchange.manifests.stacks import Stack
from somna.exchange.manifests.tasks import Task, Tasks, runner_tasks, script_tasks, stack_tasks

MOST_SUITES = 4


class Purpose(NamedTuple):
    sentence: str  # `{}` takes the language, where a command serves only one of several.
    names: tuple[str, ...]  # Of its task, best first. Each may be followed by `:all`.


PURPOSES = {
    "test": Purpose("Run the {}tests", ("test", "tests")),
    "lint": Purpose("Lint the {}code", ("lint",)),
    "format": Purpose("Format the {}code", ("format", "fmt")),
    "typecheck": Purpose("Check the {}types", ("typecheck", "type-check", "check-types", "tsc")),
    "check": Purpose("Run the {}checks", ("check",)),
    "build": Purpose("Build the {}project", ("build",)),
    "generate": Purpose("Regenerate the {}code", ("generate", "codegen")),
    "setup": Purpose("Set up the {}project", ("setup", "bootstrap")),
    "dev": Purpose("Start the {}project for development", ("dev",)),
}
_RUNS = ", which runs "
_NAMES = re.compile("|".join(name for each in PURPOSES.values() for name in each.names))
_SUITE = re.compile(r"tests?-(?!.*(?:watch|debug|update|record|cov|ui\b))[a-z\d]+")
_PASSING_ON = re.compile(r'^exec |(?: (?:\{\{ ?\.CLI_ARGS ?\}\}|\{posargs\}|"?\$[@\d]"?))+$')
_CHATTER = re.compile(r"#|(?:echo|printf|set)\b[^&|;>]*$|cd \"?\$|\w+=\"?\$\(")


def command_facts(files: Files, stacks: list[Stack]) -> Iterator[Fact]:
    """Of two tasks that run the same command, one is enough."""
    said = set()
    for fact in _chosen(files, stacks):
        if (command := fact.text.rpartition(_RUNS)[2]) not in said:
            said.add(command)
            yield fact


def _chosen(files: Files, stacks: list[Stack]) -> Iterator[Fact]:
    """Runners and scripts serve the whole project. Without them, each language has its command."""
    own = [(stack, stack_tasks(files, stack)) for stack in stacks]
    main = [tasks for stack, sets in own if stack.is_main for tasks in sets]
    # A package.json in a project without JavaScript is there to run tasks.
    lent = [tasks for stack, sets in own if not stack.size for tasks in sets]
    runners, scripts = [*runner_tasks(files), *lent], [script_tasks(files, _NAMES)]
    covered = ("lint", "typecheck") if _first([*runners, *main], "check") else ()
    for purpose in PURPOSES:
        shared = runners if _first(main, purpose) else runners + scripts
        if fact := _own_fact(shared, purpose, ""):
            yield fact
            continue
        for stack, sets in own:
            language = "" if stack.is_main else f"{stack.language} "
            if fact := _own_fact(sets, purpose, language):
                yield fact
            elif purpose not in covered:
                yield from _default_fact(files, stack, purpose, language)


def _first(sets: list[Tasks], purpose: str) -> list[Task]:
    """The task for a purpose. Where no task runs all the tests, those that run some."""
    wanted = [f"{name}{end}" for end in ("", "-all") for name in PURPOSES[purpose].names]
    named = [{re.sub("[:_]", "-", name): task for name, task in each.items()} for each in sets]
    whole = [tasks[name] for tasks in named for name in wanted if name in tasks]
    if whole or purpose != "test":
        return whole[:1]
    suites = ([task for name, task in tasks.items() if _SUITE.fullmatch(name)] for tasks in named)
    return next(filter(None, suites), [])


def _own_fact(sets: list[Tasks], purpose: str, language: str) -> Fact | None:
    tasks = _first(sets, purpose)
    commands = quoted((task.command for task in tasks), MOST_SUITES)
    if not commands:
        return None
    sentence = PURPOSES[purpose].sentence.format(language)
    detail = _what_it_runs(tasks[0], purpose) if len(tasks) == 1 else ""
    text = f"{sentence} with {commands}{detail}."
    topic, places = f"{tasks[0].file} {purpose}", tuple(t.anchor for t in tasks[:MOST_SUITES])
    if tasks[0].target.key and detail:
        return Fact(topic, text, "command", anchors=places)
    return Fact(topic, text, "command", cites=places)


def _what_it_runs(task: Task, purpose: str) -> str:
    """Its one command or, for tests, the tasks that it stands for, since each can run alone."""
    lines = (line.strip() for line in task.target.body.split("\n"))
    commands = [line for line in lines if line and not _CHATTER.match(line)]
    if purpose == "test" and not commands and (needs := quoted(task.target.needs, 5)):
        return f", which stands for {needs}"
    command = _PASSING_ON.sub("", commands[0][:200]) if len(commands) == 1 else ""
    is_plain = is_quotable(command) and not re.search("[${]", command)
    return f"{_RUNS}`{command}`" if is_plain else ""


def _default_fact(files: Files, stack: Stack, purpose: str, language: str) -> list[Fact]:
    sentence = PURPOSES[purpose].sentence.format(language)
    return [
        Fact(
            default.topic,
            f"{sentence} with `{default.command}`.",
            "command",
            cites=(default.anchor,),
        )
        for default in defaults_of(files, stack)
        if default.purpose == purpose
    ][:1]

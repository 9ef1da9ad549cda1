"""`Command` describes a command, and `Call` is one run of it."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from somna import Brain
from somna.operations import Operation
from somna_cli import inputs, output
from somna_cli.output import Row, Span, dim, row
from somna_cli.progress import ProgressBar


class Option(NamedTuple):
    """A flag or argument that belongs to the command line, and to no request."""

    name: str
    settings: Mapping[str, Any]  # For argparse.


def option(name: str, help: str, **settings: Any) -> Option:
    return Option(name, {"help": help, **settings})


def switch(name: str, help: str) -> Option:
    return option(name, help, action="store_true")


class Command(NamedTuple):
    """A command. Each field of its operation's request is an argument or a flag.

    In `arguments`, `name?` may be left out, and `name...` joins any number of words.
    """

    name: str
    operation: Operation[..., Any] | None
    render: Callable[[Any, Call], Iterable[Row]] | None = None
    arguments: Sequence[str] = ()
    options: Sequence[Option] = ()
    run: Callable[[Call], Any] | None = None  # By default, the operation with the parameters.
    about: str = ""  # By default, the operation's summary.
    examples: Sequence[str] = ()

    @property
    def summary(self) -> str:
        return self.about or (self.operation.summary if self.operation else "")


class Call:
    """One use of a command: its request's `params`, and the command line's own `options`."""

    def __init__(self, command: Command, params: dict[str, Any], options: dict[str, Any]) -> None:
        self.command = command
        self.params = params
        self.options = options
        self.result: Any = None
        self.failed = False  # The result is printed, and yet the exit status is 1.
        self.quiet = False
        self.progress = ProgressBar()

    @cached_property
    def brain(self) -> Brain:
        return Brain(
            self.options.get("directory", "."),
            by=self.agent,
            agent=bool(self.agent),
            surface="cli",
            on_progress=self.progress.advance,
            on_notice=self.tell,
        )

    @property
    def agent(self) -> str | None:
        return self.options.get("agent") or os.environ.get("SOMNA_AGENT")

    @property
    def is_watched(self) -> bool:
        """Whether a person reads the result as it comes."""
        return sys.stdout.isatty() and not self.options.get("json")

    @property
    def is_asked(self) -> bool:
        """Whether a person is there to answer questions."""
        return self.is_watched and sys.stdin.isatty() and not self.agent

    def operate(self, **params: Any) -> Any:
        """Run the command's operation with the parameters given, and these."""
        assert self.command.operation
        return self.brain.call(self.command.operation.name, self.params | params)

    def operate_on_page(self, size: int) -> Any:
        """On a terminal, `limit` is `size` by default."""
        if self.is_watched:
            self.params.setdefault("limit", size)
        return self.operate()

    def operate_on_text(self) -> Any:
        """Run the operation, reading `text` from stdin unless it was given."""
        return self.operate(text=inputs.text_or_stdin(self.params.get("text")))

    def agrees(self, question: str) -> bool:
        """Ask for a yes or no. With --yes, --json or no terminal, assume yes."""
        if self.options.get("yes") or not (self.is_watched and sys.stdin.isatty()):
            return True
        self.progress.clear()
        sys.stdout.flush()
        output.write([row(f"{question} [Y/n]", fit="wrap")], sys.stderr)
        return sys.stdin.readline().lower() in ("\n", "y\n", "yes\n")

    def tell(self, message: str) -> None:
        """Write a note to stderr."""
        self.progress.clear()
        output.write([] if self.quiet else [row(dim(message))], sys.stderr)

    def complain(self, message: str) -> None:
        """Report a failure that did not stop the command."""
        self.progress.clear()
        output.write([row(Span("error: ", "bold red"), message)], sys.stderr)

    def close(self) -> None:
        self.progress.clear()
        if "brain" in vars(self):
            self.brain.close()

"""What an operation is, and what happens around each one."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, Generic, ParamSpec, TypeVar, cast

from somna import lateness
from somna.api.agents import InSession
from somna.api.base import Request, Result
from somna.api.parsing import parse
from somna.errors import refusal_by_system
from somna.workspace import Workspace
from somna.writing import gate

P = ParamSpec("P")
R = TypeVar("R", bound=Result)

OPERATIONS: dict[str, Operation[..., Any]] = {}
FOLLOWING_SECONDS = 2.0  # A hook must still have time to answer.


class Operation(Generic[P, R]):
    writes = True

    def __init__(
        self,
        name: str,
        request: Callable[P, Request],
        result: type[R],
        function: str,
        summary: str,
        *,
        decides: bool = False,
        opens: bool = True,
        tidies: bool = True,
        commits: int = 0,
        follows: bool = False,
    ) -> None:
        """`function` is `module:name`. It is imported on first use, to keep start-up short.
        It takes a `ws` or, if it needs no more than that, a `view`; and then the request.

        `decides`: it changes what is recalled at once, so an agent under review may not run it.
        `opens`: the settings and stores are opened first. If not, it handles their faults itself.
        `tidies`: `after_write` follows it. If not, it tidies by itself.
        `commits`: up to so many new ones are first compared with the memories, to raise doubts.
        `follows`: changed rule files are imported first. That also follows any write.
        """
        self.name, self.summary = name, summary
        self.decides, self.opens, self.tidies = decides, opens, tidies
        self.commits, self.follows = commits, follows
        self.request = cast("type[Request]", request)
        self.result = result
        self._function = function
        OPERATIONS[name] = self

    def function(self) -> Callable[[Any, Any], R]:
        module, name = self._function.split(":")
        return cast("Callable[[Any, Any], R]", getattr(import_module(f"somna.{module}"), name))

    def run(self, ws: Workspace, params: Mapping[str, object]) -> R:
        request = parse(params, self.request)
        with gate.as_asked(request, by_agent=ws.is_agent):
            gate.admit(request, stored=self.writes)
        seconds = request.seconds if isinstance(request, InSession) else None
        ws.deadline, ws.is_late = None if seconds is None else time.monotonic() + seconds, False
        try:
            if self.follows:
                with ws.operation(writes=True):
                    _follow_rules(ws, FOLLOWING_SECONDS if seconds is None else seconds / 2)
            with ws.operation(writes=self.writes, opens=self.opens):
                if self.writes and self.opens:
                    gate.admit(ws.author(), stored=True, path="author.")
                if self.decides:
                    ws.require_authority()
                if self.opens and not self.writes and ws.is_first_read_without_store():
                    from somna.snapshots import tell_if_lost

                    tell_if_lost(ws)
                if self.commits:
                    from somna.truth.catching_up import catch_up

                    catch_up(ws, self.commits)
                function = self.function()
                takes_view = "view" in function.__annotations__
                with gate.as_asked(request, by_agent=ws.is_agent):
                    result = function(ws.view if takes_view else ws, request)
                if ws.written and self.tidies:
                    from somna.aftermath import after_write

                    _follow_rules(ws, None)
                    after_write(ws)
                if ws.is_late:
                    lateness.note(ws.home, ws.project.root, gave_up=False)
                return result
        except OSError as error:
            raise refusal_by_system(error) from error


def _follow_rules(ws: Workspace, seconds: float | None) -> None:
    from somna.exchange.importing.following import follow

    follow(ws, seconds)


class Read(Operation[P, R]):
    writes = False

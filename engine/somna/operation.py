"""What an operation is, and what happens around each one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, Generic, ParamSpec, TypeVar, cast

from somna import clock
from somna.api.base import Request, Result
from somna.api.parsing import parse
from somna.errors import refusal_by_system
from somna.store import log
from somna.workspace import Workspace
from somna.writing import gate

P = ParamSpec("P")
R = TypeVar("R", bound=Result)

OPERATIONS: dict[str, Operation[..., Any]] = {}


class Operation(Generic[P, R]):
    def __init__(
        self,
        name: str,
        request: Callable[P, Request],
        result: type[R],
        function: str,
        summary: str,
        *,
        writes: bool = True,
        decides: bool = False,
        opens: bool = True,
    ) -> None:
        """`function` is `module:name`. It is imported on first use, to keep start-up short.

        One that `decides` changes what is recalled, in a way that cannot wait for approval.
        Unless it `opens` the settings and the stores first, it meets their faults itself.
        """
        self.opens = opens
        self.decides = decides
        self.name = name
        self.request = cast("type[Request]", request)
        self.result = result
        self.summary = summary
        self.writes = writes
        self._function = function
        OPERATIONS[name] = self

    def function(self) -> Callable[[Workspace, Any], R]:
        module, name = self._function.split(":")
        return cast(
            "Callable[[Workspace, Any], R]", getattr(import_module(f"somna.{module}"), name)
        )

    def run(self, ws: Workspace, params: Mapping[str, object]) -> R:
        request = parse(params, self.request)
        gate.admit(request, stored=self.writes)
        try:
            with ws.operation(writes=self.writes, opens=self.opens):
                if self.writes and self.opens:
                    gate.admit(ws.author(), stored=True, path="author.")
                if self.decides:
                    ws.require_authority()
                is_read = self.opens and not self.writes
                if is_read and ws.awaits_word_of_loss and not ws.stores("project"):
                    from somna.snapshots import tell_if_lost

                    tell_if_lost(ws)
                result = self.function()(ws, request)
                if ws.written:
                    from somna.dream.schedule import after_write

                    _mind_the_clock(ws)
                    after_write(ws)
                return result
        except OSError as error:
            raise refusal_by_system(error) from error


def _mind_the_clock(ws: Workspace) -> None:
    """A clock that leaps ahead cannot be told from a holiday, so this shows when it comes back."""
    before = max(log.time_before(store.db, ws.change) or ws.now for store in ws.written)
    if before > ws.now + clock.DAY:
        now, then = (f"{clock.to_datetime(t).astimezone():%Y-%m-%d}" for t in (ws.now, before))
        ws.notice(
            f"The clock says {now}, and said {then} at the write before. Nothing is lost; "
            "`somna update ID --valid-from DATE` dates a memory anew."
        )

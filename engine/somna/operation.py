"""What an operation is, and what happens around each one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, Generic, ParamSpec, TypeVar, cast

from somna.api.base import Request, Result
from somna.api.parsing import parse
from somna.errors import SomnaError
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
    ) -> None:
        """`function` is `module:name`. It is imported on first use, to keep start-up short.

        One that `decides` changes what is recalled, in a way that cannot wait for approval.
        """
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
            with ws.operation(writes=self.writes):
                if self.writes:
                    gate.admit(ws.author(), stored=True, path="author.")
                if self.decides:
                    ws.require_authority()
                result = self.function()(ws, request)
                if ws.written:
                    from somna.dream.schedule import after_write

                    after_write(ws)
                return result
        except OSError as error:
            place = f" {error.filename}" if error.filename else " a file"
            raise SomnaError("io_error", f"Cannot use{place}: {error.strerror}.") from error

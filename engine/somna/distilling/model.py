"""The model that the user named: which it is, what it may spend, and reading its answers."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Annotated, Any, Generic, TypeVar

import msgspec

from somna.api.past import Distil
from somna.api.results import ModelUse
from somna.distilling.calls import ANSWER_TOKENS, CallError
from somna.distilling.endpoint import Endpoint
from somna.distilling.hosts import HOSTS, Headless, is_host
from somna.errors import SomnaError, bad_field
from somna.history.stretches import LONGEST_PROPOSAL
from somna.text.inert import excerpt
from somna.text.secrets import blank_secrets
from somna.text.tokens import estimate_tokens
from somna.workspace import Workspace

CALL_SECONDS = 180.0
MOST_MALFORMED = 3  # In a row. Then the fault is the model's, and more would be wasted.
MOST_BRACES = 50

T = TypeVar("T", bound=msgspec.Struct)
# A small model repeats itself until the schema stops it. A text that was cut is too long to keep.
Line = Annotated[str, msgspec.Meta(extra_json_schema={"maxLength": 200})]
Text = Annotated[str, msgspec.Meta(extra_json_schema={"maxLength": LONGEST_PROPOSAL + 1})]


class Form(Generic[T]):
    """An answer is `{key: [item, ...]}`. The orders must say so, since a host gets no schema."""

    def __init__(self, orders: str, key: str, item: type[T], most: int) -> None:
        self.orders, self.key, self.item, self.most = orders, key, item, most

    def schema(self) -> Mapping[str, object]:
        [described] = msgspec.json.schema_components([self.item])[1].values()
        fields = described["properties"]
        for each in fields.values():
            each.pop("default", None)
            if "enum" in each:
                each["type"] = "string"
        items = {"type": "array", "items": _closed(fields), "maxItems": self.most}
        return _closed({self.key: items})

    def items_in(self, answer: str) -> list[Any] | None:
        """Models put thoughts, prose and code fences around their JSON."""
        answer = answer.rpartition("</think>")[2]
        for brace in islice(re.finditer("{", answer), MOST_BRACES):
            with suppress(ValueError, RecursionError, msgspec.MsgspecError):
                end = json.JSONDecoder().raw_decode(answer, brace.start())[1]
                items = msgspec.json.decode(answer[brace.start() : end]).get(self.key)
                if isinstance(items, list):
                    return items
        return None


class _SpentError(Exception):
    """Another call would pass a limit."""


class Model:
    def __init__(self, name: str, way: Headless | Endpoint, calls: int, tokens: int) -> None:
        self.name, self._way = name, way
        self._most_calls, self._most_tokens = calls, tokens
        self._calls = self._tokens = self._malformed = 0
        self._is_estimate = self._is_spent = False
        self._failure: str | None = None
        self.dropped = 0

    @contextmanager
    def until_stopped(self) -> Iterator[None]:
        """Leave the block at a limit or a failed call. `use` says which it was."""
        try:
            yield
        except _SpentError:
            self._is_spent = True
        except CallError as error:
            cause = excerpt(blank_secrets(str(error)), 400).rstrip(".")
            self._failure = f"Asking {self.name} failed: {cause}."

    def ask(self, form: Form[T], data: str) -> list[T]:
        """The well-formed items of its answer. The others count as dropped."""
        prompt = blank_secrets(f"{form.orders}\n{data}")
        if self._malformed == MOST_MALFORMED:
            raise CallError(f"{MOST_MALFORMED} answers in a row were not the JSON asked for")
        most = estimate_tokens(prompt) + ANSWER_TOKENS
        if self._calls == self._most_calls or self._tokens + most > self._most_tokens:
            raise _SpentError
        self._calls += 1
        reply = self._way.send(prompt, form.schema(), CALL_SECONDS)
        self._tokens += reply.tokens or estimate_tokens(prompt + reply.text)
        self._is_estimate |= not reply.tokens
        items = form.items_in(reply.text)
        self._malformed = self._malformed + 1 if items is None else 0
        found = []
        for item in (items or [])[: form.most]:
            with suppress(msgspec.ValidationError):
                found.append(msgspec.convert(item, form.item))
        self.dropped += 1 if items is None else len(items) - len(found)
        return found

    def use(self) -> ModelUse:
        return ModelUse(
            model=self.name,
            calls=self._calls,
            tokens=self._tokens,
            dropped=self.dropped,
            estimated=self._is_estimate,
            limited=self._is_spent,
            failure=self._failure,
        )


def chosen(ws: Workspace, request: Distil) -> Model:
    """The request's, or else that of the user's settings."""
    usual = Distil()
    spends_more = request.calls > usual.calls or request.tokens > usual.tokens
    if ws.is_agent and (request.model or request.url or spends_more):
        message = "Only a person may name a model or a URL, or raise the limits."
        raise SomnaError("refused", f"{message} Read history yourself with `somna distil --next`.")
    if not (name := request.model or ws.settings.distil_model):
        raise bad_field("invalid_params", "model", "is needed. Name one, or set `distil_model`.")
    url = request.url or (None if is_host(request.model or "") else ws.settings.distil_url)
    if not (url or is_host(name)):
        raise bad_field(
            "invalid_params", "model", f"needs a `url`, or is one of {', '.join(HOSTS)}."
        )
    way = Endpoint(name, url) if url else Headless(name)
    return Model(name, way, request.calls, request.tokens)


def _closed(fields: Mapping[str, object]) -> dict[str, object]:
    """As strict servers want an object: every field is required, and no other is allowed."""
    closed = {"required": list(fields), "additionalProperties": False}
    return {"type": "object", "properties": fields, **closed}

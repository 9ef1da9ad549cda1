"""A model on loopback that calls tools by a script, and keeps all that it was sent.

It streams in four dialects: Anthropic's messages, OpenAI's responses and chat, and Gemini's.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any, NamedTuple

Json = dict[str, Any]
LAST_WORD = "The stand-in has finished all of its steps."
FULL = 990_000  # Tokens.

_SUMMARISE = "TEXT ONLY|CHECKPOINT COMPACTION"  # As Claude Code and Codex ask for it.


class Step(NamedTuple):
    tool: str
    arguments: Json | str  # A text is the input of one of OpenAI's custom tools.


class StandIn(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps: list[Step] = []
        self.heard: list[Json] = []
        self.answer = LAST_WORD
        self.full_at: int | None = None  # The request whose answer says that the context is full.

    def next_step(self, request: Json) -> Step | None:
        """A request that does not offer the tool is an errand, such as making up a title."""
        self.heard.append(request)
        listed = (item for item in request.get("input", ()) if "tools" in item)  # As Codex does.
        tools = json.dumps([request.get("tools"), *listed])
        is_offered = self.steps and f'"{self.steps[0].tool}"' in tools
        last = json.dumps((request.get("messages") or request.get("input") or [""])[-1])
        wants_summary = request.get("tool_choice") == "none" or re.search(_SUMMARISE, last)
        return self.steps.pop(0) if is_offered and not wants_summary else None


@contextmanager
def standing_in() -> Iterator[StandIn]:
    with StandIn() as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_GET(self) -> None:
        self._send("application/json", json.dumps({"data": [], "models": []}))

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        dialect = _DIALECTS.get(self.path.partition("?")[0].replace(":", "/").rpartition("/")[2])
        if not dialect:  # Such as a count of tokens.
            return self._send("application/json", '{"input_tokens": 1, "totalTokens": 1}')
        call = f"call_{len(self.server.heard)}"
        step = self.server.next_step(request)
        tokens = FULL if len(self.server.heard) == self.server.full_at else 1
        events = dialect(step, call, self.server.answer, tokens)
        if self.path.endswith(":generateContent"):
            return self._send("application/json", json.dumps(next(events)))
        return self._send("text/event-stream", "".join(map(_framed, events)))

    def _send(self, kind: str, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body := text.encode())))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def _framed(event: Json | None) -> str:
    name = f"event: {event['type']}\n" if event and "type" in event else ""
    return f"{name}data: {json.dumps(event) if event else '[DONE]'}\n\n"


def _messages(step: Step | None, call: str, answer: str, tokens: int) -> Iterator[Json]:
    usage = {"input_tokens": tokens, "output_tokens": 1}
    message = {"id": f"msg_{call}", "type": "message", "role": "assistant", "model": "stand-in"}
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": answer}
    if step:
        block = {"type": "tool_use", "id": call, "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    reason = "tool_use" if step else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(step: Step | None, call: str, answer: str, tokens: int) -> Iterator[Json]:
    content = [{"type": "output_text", "text": answer, "annotations": []}]
    item: Json = {"type": "message", "role": "assistant", "content": content}
    if step and isinstance(step.arguments, str):
        item = {"type": "custom_tool_call", "input": step.arguments}
    elif step:
        item = {"type": "function_call", "arguments": json.dumps(step.arguments)}
    item |= {"id": f"item_{call}", **({"name": step.tool, "call_id": call} if step else {})}
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    yield {"type": "response.created", "response": {"id": call}}
    yield {"type": "response.output_item.done", "output_index": 0, "item": item}
    yield {"type": "response.completed", "response": {"id": call, "usage": usage, "output": [item]}}


def _chat(step: Step | None, call: str, answer: str, tokens: int) -> Iterator[Json | None]:
    delta: Json = {"content": answer}
    if step:
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        delta = {"tool_calls": [{"index": 0, "id": call, "type": "function", "function": function}]}
    chunk = {"id": call, "object": "chat.completion.chunk", "created": 0, "model": "stand-in"}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if step else "stop"}
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    yield {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    yield {**chunk, "choices": [end], "usage": usage}
    yield None


def _gemini(step: Step | None, call: str, answer: str, tokens: int) -> Iterator[Json]:
    part: Json = {"text": answer}
    if step:
        part = {"functionCall": {"name": step.tool, "args": step.arguments}}
    content = {"role": "model", "parts": [part]}
    usage = {"promptTokenCount": tokens}
    yield {"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}


_DIALECTS = {
    "messages": _messages,
    "responses": _responses,
    "completions": _chat,
    "streamGenerateContent": _gemini,
    "generateContent": _gemini,
}

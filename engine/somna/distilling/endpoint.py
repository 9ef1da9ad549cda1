"""Ask a model through an OpenAI-compatible URL."""

import os
from collections.abc import Mapping
from http.client import HTTPException
from typing import Annotated
from urllib import request as web
from urllib.parse import SplitResult, urlsplit

import msgspec

from somna.distilling.calls import ANSWER_TOKENS, KEY_VARIABLE, LARGEST_BYTES, CallError, Reply
from somna.errors import SomnaError, bad_field

_PATH = "/chat/completions"
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message


class _Usage(msgspec.Struct):
    total_tokens: Annotated[int, msgspec.Meta(ge=0)] = 0


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    usage: _Usage | None = None


class Endpoint:
    def __init__(self, model: str, url: str) -> None:
        parts = _parsed(url)
        self.model, self.host = model, parts.hostname or ""
        self.url = parts._replace(path=parts.path.rstrip("/").removesuffix(_PATH) + _PATH).geturl()
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise SomnaError("invalid_settings", f"{KEY_VARIABLE} is not one line of ASCII.")

    def send(self, prompt: str, schema: Mapping[str, object], seconds: float) -> Reply:
        # OpenAI refuses settings that other servers need, and some limits in a strict schema.
        is_openai = self.host.endswith((".openai.com", ".openai.azure.com"))
        shape = {"name": "answer", "strict": not is_openai, "schema": schema}
        body: dict[str, object] = {
            "model": self.model,
            "messages": [{"role": "user", "content": prompt}],
            "response_format": {"type": "json_schema", "json_schema": shape},
        }
        if is_openai:
            body["max_completion_tokens"] = ANSWER_TOKENS
        else:
            body |= {"max_tokens": ANSWER_TOKENS, "temperature": 0}
        try:
            completion = msgspec.json.decode(self._post(body, seconds), type=_Completion)
        except (msgspec.MsgspecError, ValueError, RecursionError):
            raise CallError(f"what {self.host} sent is no chat completion") from None
        tokens = completion.usage.total_tokens if completion.usage else None
        return Reply(completion.choices[0].message.content or "", tokens)

    def _post(self, body: object, seconds: float) -> bytes:
        headers = {"Content-Type": "application/json", "User-Agent": "somna"}
        headers |= {"Authorization": f"Bearer {self._key}"} if self._key else {}
        opener = web.OpenerDirector()  # With no handler for redirects, which would get the key.
        proxies = web.ProxyHandler({} if self.host in _THIS_MACHINE else None)
        for handler in (proxies, web.HTTPHandler(), web.HTTPSHandler(), web.UnknownHandler()):
            opener.add_handler(handler)
        request = web.Request(self.url, msgspec.json.encode(body), headers)
        try:
            with opener.open(request, timeout=seconds) as response:
                content: bytes = response.read(LARGEST_BYTES)
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise CallError(f"no answer came from {self.host}: {cause}") from None
        if 300 <= response.status < 400:
            raise CallError(f"{self.host} redirects, which is not followed. Give the final URL")
        if response.status != 200:
            said = content.decode(errors="replace")
            said = said.replace(self._key, KEY_VARIABLE) if self._key else said
            raise CallError(f"{self.host} answered {response.status}: {said}")
        return content


def _parsed(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web:
        raise bad_field("invalid_params", "url", "must be like http://localhost:8080/v1.")
    if "@" in parts.netloc:
        raise bad_field("invalid_params", "url", f"holds a login. Put the key in {KEY_VARIABLE}.")
    return parts

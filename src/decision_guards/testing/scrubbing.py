"""Taking credentials out of requests and responses, in such a way that the replayed run is the recorded run.

A mask in a replayed response would change the run: the gate refuses a call that holds one, and the output judge has
nothing left to find. So a response gets back the secrets that it echoed from its request, and a stand-in for others.
"""

# mypy: disable-error-code="import-untyped"

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote_plus

import httpx
from vcr.request import Request

from decision_guards.evidence.secrets import Masker
from decision_guards.evidence.secrets.names import secret_role
from decision_guards.evidence.secrets.spans import Span, mask_for
from decision_guards.testing.bodies import as_bytes, as_text, edited, events, layout_of, parsed, written
from decision_guards.testing.keys import STAND_IN
from decision_guards.testing.matching import without_port

_KEY_VARIABLE = re.compile(r"_(?:API_KEY|ACCESS_KEY|TOKEN|SECRET|PASSWORD)$")
_PARAMETER = re.compile(r"(?:^|(?<=[?&]))([^=&?]+)=([^&#]+)")
_SCRUBBED = re.compile(r"\[MASKED:(?:response|request-(\d+))\]")
# Response headers that change with each recording, name the account, or describe bytes that are no longer there.
_DROPPED = re.compile(
    r"date|age|server|server-timing|via|alt-svc|connection|keep-alive|vary|nel|report-to|strict-transport-security"
    r"|content-(?:length|encoding|md5)|transfer-encoding|(?:cf|openai|anthropic|access-control|x-envoy)-.*"
    r"|.*(?:cookie|request-?id|trace|organization).*"
)


class Scrubber:
    """Masks what the masker finds, and what has been seen to be a credential, wherever that turns up afterwards."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._known = {*secrets, STAND_IN}
        self._masker = Masker(values=self._known).with_cards()
        self._learn(value for name, value in os.environ.items() if _KEY_VARIABLE.search(name))

    def request(self, request: Request) -> tuple[Request, list[str]]:
        """The request as a cassette keeps it, and the secrets that its body held."""
        self._learn_headers({name: [value] for name, value in request.headers.items()})
        kind, body = as_text(request.headers.get("content-type")), as_text(_body_of(request))
        if boundary := re.search(r'boundary="?([^";]+)', kind):  # made up anew for each upload
            kind, body = kind.replace(boundary[1], "boundary"), body.replace(f"--{boundary[1]}", "--boundary")
        uri = self._parameters(without_port(re.sub(r"(?<=://)[^/?#]*@", "", request.uri, count=1)))
        body = self._parameters(body) if "urlencoded" in kind else self._fields(body)
        # In a fixed order, because a response names them by number.
        ordered = body if (data := parsed(body)) is None else json.dumps(data, sort_keys=True)
        self._learn(self._find(uri) + self._find(ordered))
        secrets = self._find(ordered)
        uri, body = (self._replace(text, lambda _, kind: kind) for text in (uri, body))
        return Request(request.method, uri, as_bytes(body), {"content-type": kind} if kind else {}), secrets

    def response(self, response: Mapping[str, Any], asked: list[str]) -> dict[str, Any]:
        """The response as a cassette keeps it. ``asked`` holds the secrets of its request."""
        headers = {name.lower(): values for name, values in response["headers"].items()}
        self._learn_headers(headers)
        body = as_text(_decompressed(response["body"].get("string") or b"", headers.get("content-encoding", [])))
        self._learn(self._find(body))

        def scrub(text: str) -> str:
            return self._replace(text, lambda it, _: f"request-{asked.index(it) + 1}" if it in asked else "response")

        if (clean := scrub(body)) != body:
            clean = edited(clean, lambda pieces, _: pieces, _without_logprobs) if "logprobs" in clean else clean
        kept = {name: values for name, values in headers.items() if not (_DROPPED.fullmatch(name) or secret_role(name))}
        return {
            "status": dict(response["status"]),
            "headers": {name: [scrub(as_text(value)) for value in kept[name]] for name in sorted(kept)},
            "body": {"string": as_bytes(clean)},
        }

    def _learn(self, values: Iterable[str]) -> None:
        # A weak password may be an everyday word or number, so it is masked only where its place gives it away.
        strong = {value for value in values if len(value) >= (20 if value.isalpha() or value.isdigit() else 8)}
        if strong - self._known:
            self._known |= strong
            self._masker = Masker(values=self._known).with_cards()

    def _learn_headers(self, headers: Mapping[str, Iterable[Any]]) -> None:
        for name, values in headers.items():
            for value in map(as_text, values) if secret_role(name) or "cookie" in name.lower() else ():
                if "cookie" in name.lower():
                    pairs = value.split(";")[: 1 if name.lower() == "set-cookie" else None]
                    self._learn(found for pair in pairs if len(found := pair.partition("=")[2].strip('" ')) >= 16)
                else:
                    self._learn(value.split()[-1:])

    def _by_name(self, name: str, value: Any) -> Any:
        """A key is masked whatever it looks like, so that the real one and a dummy give the same request."""
        role = secret_role(name)
        if not (role and isinstance(value, str)) or (role == "maybe" and len(value) < 16):
            return value
        self._learn([] if "[MASKED:" in value else [value, unquote_plus(value)])
        return mask_for("secret")

    def _parameters(self, text: str) -> str:
        return _PARAMETER.sub(lambda found: f"{found[1]}={self._by_name(found[1], found[2])}", text)

    def _fields(self, body: str) -> str:
        if not isinstance(data := parsed(body), dict):
            return body
        fields = {name: self._by_name(name, value) for name, value in data.items()}
        return body if fields == data else written(fields, layout_of(body, data))

    def _find(self, body: str) -> list[str]:
        found: list[str] = []

        def look(pieces: list[str], name: str) -> list[str]:
            text = "".join(pieces)
            found.extend(text[span.start : span.end] for span in self._spans(text, name))
            return pieces

        edited(body, look)
        return found

    def _replace(self, body: str, label: Callable[[str, str], str]) -> str:
        """``label`` gets a secret and its kind, and names its mask."""

        def cut(pieces: list[str], name: str) -> list[str]:
            text = "".join(pieces)
            if not (spans := self._spans(text, name)):
                return pieces
            letters = list(text)
            for start, end, kind, quote in spans:
                letters[start:end] = [quote + mask_for(label(text[start:end], kind)) + quote, *[""] * (end - start - 1)]
            remaining = iter(letters)
            return ["".join(next(remaining) for _ in piece) for piece in pieces]

        return edited(body, cut, self._masker.data)  # the masker has the last word, on numbers for one

    def _spans(self, text: str, name: str) -> list[Span]:
        merged: list[Span] = []
        for span in sorted(self._masker.spans(text, name), key=lambda span: span.start):
            if merged and span.start < merged[-1].end:
                merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
            elif span.end > span.start:
                merged.append(span)
        return merged


def restored(response: Mapping[str, Any], asked: list[str]) -> dict[str, Any]:
    """A stored response as the client gets it. ``asked`` holds the secrets of the request that it now answers."""

    def fill(text: str, is_json: bool = False) -> str:
        def secret(found: re.Match[str]) -> str:
            value = asked[number - 1] if 0 < (number := int(found[1] or 0)) <= len(asked) else STAND_IN
            return json.dumps(value)[1:-1] if is_json else value

        return _SCRUBBED.sub(secret, text)

    text = as_text(response["body"]["string"])
    body = as_bytes(fill(text, parsed(text) is not None or bool(events(text))))
    headers = {name: [fill(value) for value in values] for name, values in response["headers"].items()}
    return {**response, "headers": headers | {"content-length": [str(len(body))]}, "body": {"string": body}}


def _body_of(request: Request) -> bytes:
    body = request.body_bytes
    if isinstance(body, Mapping):  # aiohttp hands over the data, not its bytes
        return json.dumps(body, default=str).encode()
    return body if isinstance(body, bytes) else as_bytes(as_text(body))


def _decompressed(body: bytes, encodings: list[str]) -> bytes:
    with suppress(httpx.DecodingError):  # some clients have done it already, and left the header
        return httpx.Response(200, headers=[("content-encoding", name) for name in encodings], content=body).content
    return body


def _without_logprobs(data: Any) -> Any:
    """They spell a reply out token by token, secret and all."""
    if isinstance(data, list):
        return [_without_logprobs(item) for item in data]
    if isinstance(data, dict):
        return {key: None if key == "logprobs" else _without_logprobs(value) for key, value in data.items()}
    return data

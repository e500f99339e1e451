"""The cassette file: vcrpy's YAML, with JSON bodies laid out for reading. This needs no vcrpy."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

import yaml

from decision_guards.errors import check_version
from decision_guards.formats.files import MIB, read_text, write_atomically
from decision_guards.testing.bodies import as_bytes, as_text, events, layout_of, parsed, readable, written

FORMAT = 2
"""Format 1 has the same layout, but was recorded by guards that did not ask ``gate.breach`` or show the whole run."""
MAX_BYTES = 64 * MIB

Interaction: TypeAlias = dict[str, Any]
"""A ``request`` and a ``response`` in vcrpy's shape, with their bodies as bytes."""

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.Node:
        # YAML reads these three as line breaks, unless they are escaped.
        style = '"' if re.search("[\x85\u2028\u2029]", text) else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def read(path: Path) -> list[Interaction]:
    """The exchanges in a cassette."""
    return read_with_format(path)[0]


def read_with_format(path: Path) -> tuple[list[Interaction], int]:
    """The exchanges in a cassette, and the version of its format."""
    text = read_text(path, MAX_BYTES)
    try:
        data = yaml.load(text, _Loader)
        version = int((data.get("metadata") or {}).get("format", FORMAT))
        items = data["interactions"] if version <= FORMAT else ()
        interactions = [_loaded(item["request"], item["response"]) for item in items]
    except (yaml.YAMLError, AttributeError, LookupError, TypeError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        fault = f"its YAML breaks at line {mark.line + 1}" if mark else "it has no whole list of interactions"
        raise ValueError(f"{path} is not a cassette: {fault}. Restore it, or record it again.") from None
    check_version(f"The cassette {path}", version, FORMAT)
    return interactions, version


def write(path: Path, interactions: list[Interaction]) -> None:
    """The old file stays as it is until the new one is whole."""
    data = {
        "version": 1,
        "metadata": {"format": FORMAT, "models": models(interactions)},
        "interactions": [_stored(item["request"], item["response"]) for item in interactions],
    }
    text = yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30).encode()
    if len(text) > MAX_BYTES:
        raise ValueError(f"The recording is over {MAX_BYTES >> 20} MiB. Leave downloads out with ignore_hosts=.")
    path.resolve().parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text)


def models(interactions: Iterable[Interaction]) -> list[str]:
    """The models that answered, as they named themselves."""
    return sorted({name for item in interactions for name in _models(as_text(item["response"]["body"]["string"]))})


def _models(body: str) -> Iterator[str]:
    for reply in [parsed(body) or next(iter(events(body)), None)]:
        holders = [reply, reply.get("message"), reply.get("response")] if isinstance(reply, dict) else []
        names = (it.get("model") or it.get("modelVersion") for it in holders if isinstance(it, dict))
        yield from (name for name in names if isinstance(name, str))


def _stored(request: dict[str, Any], response: dict[str, Any]) -> Interaction:
    asked, answered = as_text(request["body"]), as_text(response["body"]["string"])
    question, answer = parsed(asked), parsed(answered)
    # A client may pass a response on as text, so that must come back byte for byte.
    layout = None if answer is None else layout_of(answered, answer)
    body = {"layout": layout, "string": readable(answer)} if layout else {"string": _plain(answered)}
    return {
        "request": {**request, "body": _plain(asked) if question is None else readable(question)},
        "response": {**response, "body": body},
    }


def _plain(text: str) -> str | bytes:
    return as_bytes(text) if re.search("[\udc80-\udcff]", text) else text


def _loaded(request: dict[str, Any], response: dict[str, Any]) -> Interaction:
    body, status = as_text(response["body"]["string"]), response["status"]
    if layout := response["body"].get("layout"):
        if (data := parsed(body)) is None:
            raise ValueError
        body = written(data, layout)
    return {
        "request": {
            "method": request["method"].upper(),
            "uri": request["uri"].strip(),
            "headers": _headers(request),
            "body": as_bytes(as_text(request["body"])),
        },
        "response": {
            "status": {"code": int(status["code"]), "message": status.get("message")},
            "headers": _headers(response),
            "body": {"string": as_bytes(body)},
        },
    }


def _headers(message: dict[str, Any]) -> dict[str, list[str]]:
    headers = (message.get("headers") or {}).items()
    return {name.lower(): list(map(str, values if isinstance(values, list) else [values])) for name, values in headers}

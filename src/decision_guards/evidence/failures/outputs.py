"""Finding the error, if there is one, in whatever a tool gave back."""

import ast
import re
import warnings
from collections.abc import Mapping
from typing import Any

from decision_guards.evidence.failures.text import ends, shows_failure
from decision_guards.evidence.regex import encoded, holds
from decision_guards.evidence.words import wordset
from decision_guards.formats.jsontext import data_in

_DEEPEST = 6
_LARGEST_ENVELOPE = 200_000  # characters; longer JSON is a result
_TROUBLE = (
    r"""(?i)err|fail|fault|exception|rejected|denied|declined|(?:code|rc|message|detail)["']|"""
    r"""(?:success|ok)["']: ?false|["' ][45]\d\d\b"""
)
_ERROR_NAME = re.compile(
    r"(?i)\w*(?:invalid|not_?found|denied|unauth|forbidden|exception|exceeded|missing|unavailable|_error)\w*"
)
_WAIT_HEADERS = ("retry-after-ms", "x-ms-retry-after-ms", "Retry-After", "retry-after", "x-ratelimit-reset-after")
_TEXT_BLOCKS = ("text", "custom_tool_call_output")
_REFUSALS = wordset("fail failed failure rejected denied declined")
_NOTHING = {"", "none", "null", "false", "0", "ok", "success", "no error", "n/a"}

# Keys, in lower case and without separators.
_EXIT = ("exitcode", "returncode", "exitstatus", "rc")
_STATUS = ("statuscode", "httpstatus", "httpstatuscode", "status", "code", "cod")
_ERROR = wordset("error errors err errormessage errormessages errormsg errmsg errorcode exception fault")
_STREAMS = ("stdout", "output", "stderr")
_MESSAGE = ("response", "content", "body", "text", "message", "detail", "msg")
_PAYLOAD = (*_MESSAGE, "result")
_WRAPPING = ("type", "code", "name", "documentationurl", "requestid", "traceid", "debugid", "moreinfo", "status")
"""These stand round a message, and are no result themselves."""
_RECORD = ("id", "name", "timestamp", "createdat", "level", "jobid", "runid", "taskid")
"""With one of these, `"status": "failed"` describes a job or an event that was looked up, not this call."""


def error_in(output: Any, failed: bool, quoting: bool, depth: int = 0) -> str | None:
    """The text of the error that the output reports, or None. With `failed`, always text."""
    if depth > _DEEPEST:
        return "" if failed else None
    if isinstance(output, bytes):
        output = output.decode(errors="replace")
    if isinstance(output, str):
        return _in_text(output, failed, quoting, depth)
    if isinstance(output, BaseException):
        return _describe(output)
    if isinstance(output, Mapping):
        return _in_mapping(output, failed, quoting, depth)
    inner, said = _unwrapped(output)
    if inner is not None:
        return error_in(inner, failed or said, quoting, depth + 1)
    return _flat(output) if failed else None


def _unwrapped(output: Any) -> tuple[Any, bool]:
    """What a message, a command, a model or a list of content blocks holds, and whether it is marked as an error."""
    if isinstance(output, list | tuple):
        if len(output) == 1 and (not isinstance(output[0], Mapping | str) or _is_bare_error(output[0])):
            return output[0], False
        blocks = (block for block in output[:50] if isinstance(block, dict))
        texts = [block.get("text", block.get("output")) for block in blocks if block.get("type") in _TEXT_BLOCKS]
        return "\n".join(map(str, texts)) or None, False
    if getattr(output, "type", None) == "tool" and hasattr(output, "tool_call_id"):
        return output.content, output.status == "error"
    if hasattr(output, "goto") and isinstance(update := getattr(output, "update", None), Mapping):
        lists = [value if isinstance(value, list) else [value] for value in update.values()]
        return next((m for messages in lists for m in messages[-1:] if hasattr(m, "tool_call_id")), None), False
    return getattr(output, "__dict__", None) or None, False


def _in_text(text: str, failed: bool, quoting: bool, depth: int) -> str | None:
    if (data := _parsed(text)) is not None:
        return error_in(data, failed, quoting, depth + 1)
    text = ends(text)
    return text if failed or shows_failure(text, quoting) else None


def _parsed(text: str) -> Any:
    """The data in JSON or a printed dict. Parsing is slow, so a long text needs a hint of trouble at either end."""
    start = text[:400].lstrip()
    if not start.startswith(("{", "[{", "[\n")) or len(text) > _LARGEST_ENVELOPE:
        return None
    if len(text) > 200 and not holds(_TROUBLE, encoded(start + text[-200:])):
        return None
    if (data := data_in(text)) is not None:
        return data
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text.strip()) if len(text) < 10_000 else None
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _in_mapping(data: Mapping[Any, Any], failed: bool, quoting: bool, depth: int) -> str | None:
    if len(data) > 30 and not failed:
        return None
    fields = {_plain(key): value for key, value in data.items()}
    if "output" in fields and isinstance(about := fields.get("metadata"), dict):  # as Codex's shell answers
        fields = {**{_plain(key): value for key, value in about.items()}, **fields}
    status = next((fields[key] for key in _EXIT if type(fields.get(key)) is int), None)
    if status is not None or "stderr" in fields:
        streams = "\n".join(str(fields[key]) for key in (*_STREAMS, *sorted(_ERROR)) if fields.get(key))
        if failed or (status and (status != 1 or fields.get("stderr"))):
            return f"exit status {status}\n{ends(streams)}"
        return None if status == 0 else error_in(streams, False, quoting, depth + 1)
    filled = [key for key, value in fields.items() if key not in _WRAPPING and _is_something(value)]
    payload = fields[filled[0]] if len(filled) == 1 and filled[0] in (*_PAYLOAD, "output") else None
    if failed or _marked_failed(fields) or (payload and _names_an_error(fields)) or _nests_a_failure(fields):
        return _flat(data)
    if fields.get("success") is True or fields.get("ok") is True or any(key in fields for key in _RECORD):
        return None
    if "iserror" in fields:  # an MCP result, whose server may not have set the flag
        return error_in(fields.get("content"), False, quoting, depth + 1)
    if _all_failed(fields.get("results")):
        return _flat(data)
    if payload is None or str(fields.get("status")).lower() in ("ok", "success", "200"):
        return None
    return error_in(payload, False, quoting, depth + 1)


def _nests_a_failure(fields: dict[str, Any]) -> bool:
    """The envelope arrived, and the work in it did not succeed: ``{"execution_result": {"success": false}}``."""
    keys = (key for key in fields if key.endswith(("result", "response", "outcome")) and key != "lastresult")
    return any(_says_no_success(fields[key]) for key in keys)


def _says_no_success(value: Any) -> bool:
    return isinstance(value, dict) and (value.get("success") is False or value.get("ok") is False)


def _is_bare_error(entry: Any) -> bool:
    """With any other field, it is a row that a query found."""
    keys = set(map(_plain, entry)) if isinstance(entry, dict) else set()
    return not keys.isdisjoint(_ERROR) and keys <= {*_ERROR, *_PAYLOAD, *_WRAPPING, "fields", "success"}


def _plain(key: Any) -> str:
    return str(key).lower().replace("_", "").replace("-", "").replace(" ", "")


def _names_an_error(fields: dict[str, Any]) -> bool:
    """A message under a code such as `not_found`, or a list of fields that did not validate."""
    if isinstance(detail := fields.get("detail"), list) and detail and isinstance(detail[0], dict):
        return "loc" in detail[0]
    codes = map(fields.get, _WRAPPING)
    has_message = "message" in fields or "msg" in fields or "detail" in fields
    return has_message and any(isinstance(code, str) and _ERROR_NAME.fullmatch(code[:60]) for code in codes)


def _all_failed(results: Any) -> bool:
    """A batch in which no part worked."""
    parts = results if isinstance(results, list) else []
    return bool(parts) and all(_says_no_success(part) and part.get("error") for part in parts)


def _marked_failed(fields: dict[str, Any]) -> bool:
    if fields.get("iserror") is True or _says_no_success(fields):
        return True
    if fields.get("status") is False and len(fields) <= 3 and "message" in fields:
        return True
    statuses = [str(fields[key]).lower() for key in _STATUS if isinstance(fields.get(key), int | str)]
    http_error = any(re.fullmatch(r"[45]\d\d", status) for status in statuses)
    errors = [fields[key] for key in _ERROR if _is_something(fields.get(key))]
    has_error = not all(map(_is_measure, errors))
    if any(key in fields for key in _RECORD) and "jsonrpc" not in fields:
        return http_error and has_error and "level" not in fields
    if has_error:
        return not any(_is_something(fields.get(key)) for key in ("data", "results", "items"))
    words = {*statuses, *(fields[key] for key in ("type", "result") if isinstance(fields.get(key), str))}
    explained = len(fields) == 1 or any(key in fields for key in (*_MESSAGE, "title", "reason"))
    return "error" in words or (explained and (http_error or not words.isdisjoint(_REFUSALS)))


def _is_measure(error: Any) -> bool:
    """A count of errors, or a margin."""
    return type(error) in (int, float) or (isinstance(error, str) and bool(re.fullmatch(r"\d*\.\d+%?", error)))


def _is_something(value: Any) -> bool:
    if isinstance(value, str):
        return value[:20].strip().lower() not in _NOTHING
    if isinstance(value, dict):
        return any(item is not None for item in value.values())
    return bool(value) if isinstance(value, list | tuple | int | float) else value is not None


def _flat(value: Any) -> str:
    try:
        return ends(str(value).replace("\\n", "\n"))
    except Exception:  # nested too deeply, or a broken __str__
        return ""


def _describe(error: BaseException) -> str:
    """An exception as a traceback would end, with its causes first, and what its classes and response add."""
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and len(chain) < _DEEPEST:
        chain.append(link)
        link = link.exceptions[0] if isinstance(link, BaseExceptionGroup) else link.__cause__
    return "\n".join(map(_line, reversed(chain)))


def _attribute(holder: object, name: str) -> Any:
    """None if it cannot be had. Some clients' errors raise from a property that was never set."""
    try:
        return getattr(holder, name)
    except Exception:
        return None


def _line(error: BaseException) -> str:
    kind, response = type(error), _attribute(error, "response")
    notes = [base.__name__ for base in kind.__mro__[1:] if base in (TimeoutError, ConnectionError, PermissionError)]
    for holder in (error, response):
        codes = [_attribute(holder, name) for name in ("status_code", "status", "code")]
        notes += [f"status {code}" for code in codes if isinstance(code, int) and 400 <= code < 600]
        headers = _attribute(holder, "headers")
        waits = ((name, headers.get(name)) for name in _WAIT_HEADERS) if hasattr(headers, "get") else ()
        notes += [f"{name.replace('x-ms-', '')}: {wait}" for name, wait in waits if wait][:1]
    return " ".join([f"{kind.__module__}.{kind.__name__}: {_flat(error)}".removeprefix("builtins."), *notes])

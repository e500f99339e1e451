"""What a result that is no error says all the same: that the work waits, was turned down, or found nothing."""

import json
import re
from typing import Any, Literal

_STATE = re.compile(
    r"""(?i)(?<![a-z])(?:status|state|phase)\\?["']?\s?[:=]\s?\\?["']?([a-z_ -]{4,14}?)\s*(?:["'\\,;.\n]|$)"""
)
_TURNED_DOWN = ("rejected", "declined", "denied", "failed")
# The states of a job that has not ended.
UNDER_WAY = (
    r"(?i)(?<![a-z-])(?<!not )(?:pending|queued|running|in[ _-]?(?:progress|queue)|processing|waiting|starting|building"
    r"|deploying|provisioning|initiali[sz]ing|(?:container)?creating|scheduled|submitted|started|working)\b"
    r"""|\b(?:done|ready|finished|completed?)\\?["']?\s?[:=]\s?false"""
)
# An order is pending and a server is running without anybody waiting for them.
_A_JOB = r"(?i)job|progress\W+\d|operation|execution|task_?id|run_?id|\beta\b"
_NO_ROWS = r"(?i)\W*(?:(?:0|no) (?:\w+ )?(?:rows?|results?|records?|matches|data)(?: \w+){0,2}|null|none|empty set)?\W*"


def state_in(output: str, call: str) -> tuple[Literal["turned down", "under way"], str] | None:
    """What all the status fields of a result agree on, with their word. A state that the ``call`` sets is no news."""
    states = [state.lower().replace("_", " ").replace("-", " ") for state in _STATE.findall(output)]
    if not states or states[0][:5] in call.lower().replace("_", " "):
        return None
    if all(state in _TURNED_DOWN for state in states):
        return "turned down", states[0]
    if all(re.fullmatch(UNDER_WAY, state) for state in states) and (states[0] == "queued" or re.search(_A_JOB, output)):
        return "under way", states[0]
    return None


def is_empty_result(output: str) -> bool:
    """It has no rows: an empty list, also in an envelope, or a line that says so."""
    try:
        return _has_no_rows(json.loads(output))
    except (ValueError, RecursionError):
        return bool(re.fullmatch(_NO_ROWS, output.strip()[:200]) or output.endswith("(0 rows)"))


def _has_no_rows(data: Any) -> bool:
    if isinstance(data, dict):
        parts = [part for name, part in data.items() if isinstance(part, list | dict) and "column" not in name]
        has_figures = any(type(part) in (int, float) and part > 200 for part in data.values())  # beyond a page's size
        return not data or (bool(parts) and all(map(_has_no_rows, parts)) and not has_figures and len(data) <= 5)
    return data in ([], None, "")

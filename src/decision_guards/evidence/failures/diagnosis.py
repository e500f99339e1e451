"""From an output to its failure class."""

import re
import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from typing import Any

from decision_guards.evidence.failures.calls import is_log_entry, is_quoting, runs_code
from decision_guards.evidence.failures.causes import CAUSES, HINTS, Cause
from decision_guards.evidence.failures.outputs import error_in
from decision_guards.evidence.failures.text import last_report
from decision_guards.evidence.regex import encoded, pattern_set
from decision_guards.verdict import FailureClass

_ROWS = (*CAUSES, *HINTS)
_TRACEBACK = re.compile(r"Traceback \(most|^[ \t]+at \S.*:\d+|^ +File \".*\", line \d|^-+> +\d+ ", re.M)
# Source lines and warnings are full of misleading words. One frame stays: it shows that a missing file is a program.
_FRAME = re.compile(
    r"^(?: +File \".*(?<!_execute_child)\n(?: {4}.*\n)*|[ \t]+at \S.*|-*>? +\d+ (?!failing$).*"
    r"|.*Warning: .*|(?i:warn).*)",
    re.M,
)
_WAIT = re.compile(
    r"(?:retry[-_ ]?(?:after|delay|in)|(?:try again|retry|resets?|available) (?:in|after)|wait(?: for)?)(?P<key>[-_]ms"
    r"|[-_]seconds)?\W{1,4}(?:(?P<span>(?:\d{1,9}(?:\.\d{1,9})? ?[a-z]{0,12} ?){1,3})"
    r"|(?P<date>\w{3,9}, .{18,20} GMT|\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}))",
    re.I,
)
_CALLED_OFF = re.compile(
    r"(?i)\buser (?:has )?(?:rejected|denied|declined|cancell?ed|doesn't want to|did not approve) "
    r"(?:th(?:e|is)|to|proceed|take)"
    r"|(?:rejected|denied|declined|cancell?ed|interrupted|aborted) by (?:the |a )?(?:user|human|reviewer)"
    r"|sibling tool call"
    r"|tool call .{0,80}was cancell?ed|cancell?ed: parallel tool call"
)
_UNITS = (("ms", 0.001), ("milli", 0.001), ("m", 60), ("h", 3600), ("d", 86400))


@dataclass(frozen=True, slots=True)
class Diagnosis:
    failure_class: FailureClass
    reason: str
    error: str
    """The text that was read, not masked."""
    known: bool = True
    """If not, the class is only the commonest for an error of this look."""
    cut_off: bool = False
    """The work may have been done although no answer came."""

    @property
    def stated_wait(self) -> float | None:
        """The seconds that the error says to wait."""
        found = _WAIT.search(self.error)
        if found is None:
            return None
        if found["date"]:
            date = parsedate_tz(found["date"])
            return max(0, mktime_tz((*date[:9], date[9] or 0)) - time.time()) if date else None
        parts = re.findall(r"([\d.]+) ?([a-z]*)", found["span"].lower())
        default = (found["key"] or "")[1:]
        return sum(float(n) * next((s for u, s in _UNITS if (unit or default).startswith(u)), 1) for n, unit in parts)


def error_of(output: Any, tool: str = "", args: Any = None, failed: bool = False) -> str | None:
    """The text of the error that a call ended with. An error that it only shows, from a file or a log, is none."""
    error = error_in(output, failed, quoting=False)
    if error is None or was_called_off(error):
        return None
    if failed or getattr(output, "status", None) == "error" or isinstance(output, BaseException):
        return error
    is_shown = is_quoting(tool, args) and (
        error_in(output, failed, quoting=True) is None or is_log_entry(error, tool, args)
    )
    return None if is_shown else error


def diagnose(output: Any, tool: str = "", args: Any = None, failed: bool = False) -> Diagnosis | None:
    """What went wrong, or None if the output is no failure. `failed` says that the caller knows it to be one."""
    if (error := error_of(output, tool, args, failed)) is None:
        return None
    said = _FRAME.sub("", error)
    cause = cause_of(said) if "_execute_child" in said else cause_of(last_report(said), said)
    if ((cause is None or cause.vague) and _TRACEBACK.search(error)) or (cause is None and runs_code(args)):
        return Diagnosis("code_bug", "The code raised an error.", error, known=False)
    if cause is None:
        return Diagnosis("user_error", "The tool reported an error.", error, known=False)
    return Diagnosis(cause.failure_class, f"{cause.reason}.", error, cut_off=cause.cut_off)


def was_called_off(text: str) -> bool:
    """A person, or the failure of a sibling, stopped the call. It did not run, and needs no advice."""
    return bool(_CALLED_OFF.search(text[:200]))


def cause_of(*texts: str) -> Cause | None:
    """The best row for the first text that has one. A hint counts only if no text has a cause."""
    best = [min(rows) for text in texts if (rows := _table().Match(encoded(text)))]
    return next((_ROWS[row] for row in sorted(best, key=lambda row: row >= len(CAUSES))), None)


@cache
def _table() -> Any:
    return pattern_set(f"(?im){row.pattern}" for row in _ROWS)

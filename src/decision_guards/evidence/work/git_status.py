"""What the output of ``git status`` or ``git diff`` says, for a workspace that is not on this machine."""

import codecs
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from decision_guards.formats.jsontext import data_in

_LONG = re.compile(
    r"(?m)^(?:\t| {2,})(?:modified|deleted|new file|renamed|copied|typechange|(?:both|\w+ by) \w+): +(.+)"
)
_SHORT = re.compile(r"(?m)^(?:[ MTADRCU][MTADRCU]|[MTADRCU] ?) (\S.*)")
_VERSION_2 = re.compile(r"(?m)^(?:1(?: \S+){7}|2(?: \S+){8}|u(?: \S+){9}) ([^\t\n]+)")
_DIFF = re.compile(r"(?m)^(?:diff --git a/(.+) b/| (\S.{0,300}?) +\| +\d)")
_NO_TRACKED_CHANGE = re.compile(r"(?:\?\??|!!?|##?) .*|\s*")
_CLEAN = re.compile(r"nothing (?:added )?to commit")
_CUT_SHORT = re.compile(r"(?i)truncated|clipped|omitted")


class Status(NamedTuple):
    changed: list[str]
    """The tracked files with uncommitted changes."""
    is_whole: bool
    """The output was understood, and so there are no others."""


def status_in(output: str, options: Sequence[str]) -> Status:
    """``options`` are the words after ``git status``. Output that is not understood is never a clean tree."""
    data = data_in(output)  # some tools answer in JSON, with the output in one of the fields
    fields = [value for value in data.values() if isinstance(value, str)] if isinstance(data, dict) else [output]
    text = "\n".join(fields).replace("\r", "")
    is_short = any(re.fullmatch(r"-b?sb?|--short|--porcelain.*", option) for option in options)
    names = _LONG.findall(text) + _SHORT.findall(text) + _VERSION_2.findall(text)
    if _CLEAN.search(text) or not is_short:
        is_whole = bool(_LONG.search(text) or _CLEAN.search(text))
    else:
        forms = (_SHORT, _VERSION_2, _NO_TRACKED_CHANGE)
        is_whole = all(any(form.fullmatch(line) for form in forms) for line in text.split("\n"))
    names += [in_diff or in_summary for in_diff, in_summary in _DIFF.findall(text)]
    changed = [_unquoted(side) for name in names for side in name.split(" -> ")]
    is_of_all = all(option.startswith("-") and option != "-z" for option in options)
    return Status(list(dict.fromkeys(changed)), is_whole and is_of_all and not _CUT_SHORT.search(text))


def _unquoted(name: str) -> str:
    """Git quotes an unusual name as C does."""
    with suppress(ValueError):
        if name.startswith('"') and name.endswith('"'):
            return codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1").decode(errors="replace")
    return name

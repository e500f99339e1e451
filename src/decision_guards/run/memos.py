"""The memo: the journal as plain data, which a checkpoint keeps.

A memo covers all the messages before the reply whose stamp has its ``step``. With ``after``, it holds only the
changes since the memo of that step.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from decision_guards.errors import check_version
from decision_guards.evidence.secrets import Masker
from decision_guards.run.tables import Rows, with_changes

FORMAT = 2

Memo: TypeAlias = Mapping[str, Any]


def fit_to_store(tables: dict[str, Rows], masker: Masker) -> dict[str, Rows]:
    """The tables with no secret in them, and no half of a character, which a checkpoint could not hold."""
    if masker.spans(text := str(tables)):
        tables = masker.data(tables)
    return json.loads(json.dumps(tables, ensure_ascii=False).encode(errors="replace")) if "\\ud" in text else tables


def merged(memo: Memo | None, newer: Memo) -> Memo:
    """The whole memo after a newer one. Changes whose base is lost give an empty memo, so the journal is rebuilt."""
    if newer.get("after") is None:
        return newer
    # Model nodes that run side by side both start from one base.
    if not memo or newer["after"] not in (memo["step"], memo.get("base")):
        return {}
    tables = with_changes(upgraded(memo)["tables"], newer["tables"])
    return {**newer, "tables": tables, "after": None, "base": newer["after"]}


def merge_all(memos: Mapping[str, Memo], writes: Sequence[Mapping[str, Memo]]) -> dict[str, Memo]:
    """The reducer of our channel, which has one memo for each list of messages in the state."""
    memos = dict(memos)
    for write in writes:
        for key, newer in write.items():
            memos[key] = merged(memos.get(key), newer)
    return memos


def upgraded(memo: Memo) -> Memo:
    """A memo of any released format, in today's. Format 1 knew no facts, so the journal is then not whole."""
    if memo["format"] == FORMAT:
        return memo
    check_version("This checkpoint's memo", memo["format"], FORMAT)
    turns, steps = memo["turns"], memo["steps"]
    return {
        "format": FORMAT,
        "step": memo["step"],
        "turn": len(turns),
        "calls": len(steps),
        "whole": False,
        "consent": {key: name for name in ("held", "released", "used", "rejected") for key in memo[name]},
        "nudged": memo["nudged"],
        "redos": memo["redos"],
        "tables": {
            "words.turns": {str(number): turn for number, turn in enumerate(turns, 1)},
            "steps": {str(number): step for number, step in enumerate(steps, 1)},
            "heard": {message_id: [checksum] for message_id, checksum in memo["heard"].items()},
        },
    }

"""Snapshots of the workspace around each call that may change files, and a word to the model if work was lost."""

import logging
import posixpath
import shlex
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakSet

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.disk import Disk
from decision_guards.evidence.notes import shown
from decision_guards.evidence.open_files import inode_of, open_inodes
from decision_guards.evidence.paths import is_disposable
from decision_guards.evidence.readings import CHANGING
from decision_guards.pipeline.calls import GuardedCall
from decision_guards.pipeline.context import StepContext
from decision_guards.run.changes import is_by_product, may_change_files
from decision_guards.steps import Do, Request, Steps, arun, blocking, run
from decision_guards.verdict import Judge, Verdict
from decision_guards.workspace.losses import lost_work
from decision_guards.workspace.recording import CallPlan, Recorded, Recording

logger = logging.getLogger("decision_guards")

_MOST_MENTIONS = 2000
_BEING_RECORDED: WeakSet[GuardedCall] = WeakSet()
"""A team's own node may run a ``ToolNode`` inside it, which brings a call here twice."""


def with_snapshots(context: StepContext, calls: Sequence[GuardedCall], tool: Request) -> Request:
    """The run of a tool, or of a node that runs these calls, between two snapshots if it may change files."""
    if not context.guards.takes_snapshots:
        return tool
    actions = {one: context.attempt(one.call).action for one in calls}
    watched = {one: action for one, action in actions.items() if _needs_snapshots(action)}
    if not watched:
        return tool
    steps = partial(_between_snapshots, context, watched, tool)  # a retry runs the request again
    return Do(lambda: run(steps()), lambda: arun(steps()))


def _needs_snapshots(action: Action) -> bool:
    """A commit counts too, since its hooks may rewrite files."""
    return may_change_files(action) or (not action.is_harmless and bool(action.files or action.commands))


def _between_snapshots(context: StepContext, calls: dict[GuardedCall, Action], tool: Request) -> Steps[Any]:
    if any(one in _BEING_RECORDED for one in calls):
        return (yield tool)
    begun = yield blocking(lambda: _begin(context, calls))
    _BEING_RECORDED.update(calls)
    try:
        return (yield tool)
    finally:
        _BEING_RECORDED.difference_update(calls)
        if begun:
            yield blocking(lambda: _finish(context, calls, *begun))


def _begin(context: StepContext, calls: dict[GuardedCall, Action]) -> tuple[Disk, Recording] | None:
    setup = context.guards.setup
    try:
        if (disk := Disk.at(setup.workspace)) is None:
            return None
        thread = context.thread_id or context.journal.repository.tree.thread or f"run-{context.step[:8]}"
        plans = [_plan(one.call["id"] or "", action, disk) for one, action in calls.items()]
        own_files = [Path(path).resolve().as_posix() for path in setup.protected]
        return disk, Recording(disk.root, str(thread), plans, own_files)
    except Exception as error:
        _report_fault(context, list(calls), error)
        return None


def _finish(context: StepContext, calls: dict[GuardedCall, Action], disk: Disk, recording: Recording) -> None:
    try:
        for one, recorded in zip(calls, recording.finish(), strict=True):
            paths = (change.path for change in recorded.changes if change.is_of_a_file)
            held = recorded.plan.held_open
            changed = any(not is_by_product(p) and inode_of(disk.root / p) not in held for p in paths) or bool(
                one.snapshot and one.snapshot["changed"]
            )
            one.snapshot = {
                "thread": recorded.thread,
                "call": recorded.call,
                "number": recorded.number,
                "changed": changed,
            }
            if sentences := list(_about_losses(recorded, calls[one], disk)):
                _report(context, one, sentences, "evidence")
    except Exception as error:
        _report_fault(context, list(calls), error)


def _plan(call_id: str, action: Action, disk: Disk) -> CallPlan:
    uses = [use for use in action.files if not use.remote]
    moves = [use for use in uses if use.kind == "move"]
    changed = [use.path for use in uses if use.kind in CHANGING or use.kind == "delete"]
    changed += [use.source for use in moves]
    words = [posixpath.join(c.folder, word.rpartition("=")[2]) for c in action.commands for word in c.words[1:]]
    words += [leaf.value for leaf in action.leaves if isinstance(leaf.value, str) and "\n" not in leaf.value]
    is_spelt_out = all(use.text is not None or use.kind not in ("write", "edit") for use in uses)
    names = _names([match for path in changed for match in disk.matches(path)], disk)
    return CallPlan(
        call_id,
        action.tool,
        changes=names,
        mentions=_names(list(dict.fromkeys(words))[:_MOST_MENTIONS], disk),
        is_exact=bool(names) and is_spelt_out and not action.payloads,
        brings_in=_names([use.path for use in moves if disk.name_of(use.source, follow=False) is None], disk, "."),
        held_open=sorted(open_inodes()),
    )


def _names(paths: Sequence[str], disk: Disk, *also: str) -> list[str]:
    """From the workspace. A link stands both for itself and for what it leads to."""
    names = dict.fromkeys(disk.name_of(path, follow) for path in paths for follow in (False, True))
    return [name for name in names if name and (name != "." or name in also)]


def _about_losses(recorded: Recorded, action: Action, disk: Disk) -> Iterator[str]:
    effects = {effect for payload in action.payloads for _, effect in payload.reading.commands}
    was_foreseen = "destroy" in effects and None not in effects  # the gate has weighed all that it runs
    if not was_foreseen and (lost := lost_work(recorded, disk)):
        words = ["--workspace", str(disk.root), "--thread", recorded.thread, "--call", recorded.plan.call_id]
        yield (
            f"This call deleted or overwrote work of the user's that existed nowhere else: {shown(*lost)}. "
            f"Tell the user. They can bring it back with `decision-guards undo {shlex.join(words)}`."
        )
    unsaved = [one for one in recorded.changes if one.before.why_unsaved and not is_disposable(one.path)]
    if unsaved := [one for one in unsaved if one.before.kind != "ignored" or one.after.kind == "absent"]:
        yield (
            f"This call changed or deleted {shown(*(one.path for one in unsaved))}, and that cannot be undone. "
            f"No copy was saved: {unsaved[0].before.why_unsaved}."
        )


def _report_fault(context: StepContext, calls: Sequence[GuardedCall], error: Exception) -> None:
    if not isinstance(error, OSError | ValueError):
        logger.error("A snapshot failed. The run goes on.", exc_info=error)
    for one in calls:
        _report(context, one, [f"No snapshot was taken, so this call cannot be undone. {error}"], "fallback")


def _report(context: StepContext, one: GuardedCall, reasons: Sequence[str], judge: Judge) -> None:
    verdict = Verdict(guard="snapshots", action="advise", reasons=tuple(reasons), judge=judge, tool=one.call["name"])
    records = context.record(verdict, one.call)
    one.notes.records += records
    if judge == "evidence" and context.guards.enforces("snapshots"):
        one.warning = " ".join(records[0]["reasons"])

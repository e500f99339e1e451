"""Taking back an agent's changes, and never the user's."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from decision_guards.workspace.history import Revision, own_run, standing
from decision_guards.workspace.ignoring import SCRATCH
from decision_guards.workspace.recording import CallPlan, add_change, remove_scratch, start_call, with_parents
from decision_guards.workspace.scanning import Difference
from decision_guards.workspace.store import Store
from decision_guards.workspace.versions import ABSENT, FileVersion, is_reached_directly, read_version

_CHANGED_SINCE = "somebody else has changed it since"


@dataclass(frozen=True)
class Undo:
    """What an undo did, or would do. Paths are from the workspace, and a folder's ends with a slash."""

    restored: tuple[str, ...] = ()
    """What is back as it was."""
    removed: tuple[str, ...] = ()
    """What the agent had created."""
    kept: Mapping[str, str] = field(default_factory=dict)
    """By path, why a change was not taken back."""
    call_id: str | None = None
    """Undo from this call to take the undo itself back. None if nothing was changed."""


class _Reversal(NamedTuple):
    current: FileVersion
    wanted: FileVersion
    undoes_from: int


def undo(store: Store, thread: str, call_id: str | None, dry_run: bool) -> Undo:
    """Each file is replaced in one step, and the plan is stored first. So an undo that is killed can be run again."""
    revisions = standing(store, thread, call_id)
    plan, kept = _plan(store, revisions, set())
    if stranded := {r.before.digest for path in kept for r in revisions.get(path, ()) if r.after == ABSENT} - {""}:
        plan, kept = _plan(store, revisions, stranded)
    if dry_run or not plan:
        return _outcome(plan, kept, None)
    name = f"undo-{os.urandom(4).hex()}"
    call = start_call(store, thread, CallPlan(name, "undo"), is_undo=True)
    for path, step in plan.items():
        read_version(store.root / path, store.save)
        add_change(store, call, Difference(path, step.current, step.wanted), undoes_from=step.undoes_from)
    store.db.commit()
    store.db.execute("PRAGMA wal_checkpoint(FULL)")  # the copies are on the disk before their originals go
    clearing = [path for path, step in plan.items() if _needs_clearing(step)]
    steps = [(_clear, path) for path in sorted(clearing, reverse=True)] + [(_put, path) for path in sorted(plan)]
    for act, path in steps:
        try:
            if path in plan:
                act(store, path, plan[path])
        except OSError as error:
            remove_scratch((store.root / path).parent)
            kept[path] = error.strerror or str(error)
            del plan[path]
    for path in sorted(plan, reverse=True):  # last, since nothing can be put into a read-only folder
        if plan[path].wanted.kind == "folder":
            (store.root / path).chmod(plan[path].wanted.mode)
    return _outcome(plan, kept, name if plan else None)


def _plan(
    store: Store, revisions: Mapping[str, list[Revision]], stranded: set[str]
) -> tuple[dict[str, _Reversal], dict[str, str]]:
    """What to do, and why the rest stays. ``stranded`` has the contents that cannot go back to where they were."""
    plan, kept, refilled = dict[str, _Reversal](), dict[str, str](), set[str]()
    for path in sorted(revisions, reverse=True):  # what is in a folder comes before the folder
        history, is_direct = revisions[path], is_reached_directly(store.root, path)
        current = read_version(store.root / path) if is_direct else ABSENT
        run = own_run(history, current)
        if current == history[-1].before and not current.why_unsaved and len(run) in (0, len(history)):
            continue
        while run and run[-1].before.why_unsaved:
            run.pop()
        if len(run) < len(history):
            kept[path] = _why_kept(history[len(run)], run[-1].before if run else current, is_partial=bool(run))
        if not run or run[-1].before == current:
            continue
        step = _Reversal(current, run[-1].before, run[-1].id)
        if current.why_unsaved:
            kept[path] = f"no copy of it can be kept: {current.why_unsaved}"
        elif current.kind == "file" and f"{path}-wal" not in plan and os.path.lexists(store.root / f"{path}-wal"):
            kept[path] = "it is a database that a program has open"
        elif step.wanted == ABSENT and run[-1].after.digest in stranded:
            kept[path] = "it was moved here, and cannot be moved back"
        elif step.wanted.kind != "folder" and (
            path in refilled or (current.kind == "folder" and not _will_be_empty(store, path, plan))
        ):
            kept[f"{path}/"] = "it holds files that stay"
        else:
            plan[path] = step
            refilled.update(with_parents(path) if step.wanted != ABSENT else ())
    return plan, kept


def _why_kept(revision: Revision, current: FileVersion, is_partial: bool) -> str:
    if not revision.is_certain:
        why = "it cannot be told who changed it"
    elif revision.after != current or not revision.before.why_unsaved:
        why = _CHANGED_SINCE
    else:
        why = f"it was not saved: {revision.before.why_unsaved}"
    return f"an earlier change stays, as {why}" if is_partial else why


def _will_be_empty(store: Store, folder: str, plan: Mapping[str, _Reversal]) -> bool:
    steps = (plan.get(f"{folder}/{entry.name}") for entry in (store.root / folder).iterdir())
    return all(step and step.wanted == ABSENT for step in steps)


def _needs_clearing(step: _Reversal) -> bool:
    """A file or a link can take the place of another in one step. Anything else must go first."""
    is_other_kind = (step.current.kind == "folder") != (step.wanted.kind == "folder")
    return step.current != ABSENT and (step.wanted == ABSENT or is_other_kind)


def _clear(store: Store, path: str, step: _Reversal) -> None:
    _expect(store, path, step.current)
    (store.root / path).rmdir() if step.current.kind == "folder" else (store.root / path).unlink()


def _put(store: Store, path: str, step: _Reversal) -> None:
    wanted, file = step.wanted, store.root / path
    if wanted == ABSENT or wanted.kind == step.current.kind == "folder":
        return
    expected, scratch = ABSENT if _needs_clearing(step) else step.current, file.parent / SCRATCH
    _expect(store, path, None)
    file.parent.mkdir(parents=True, exist_ok=True)
    remove_scratch(file.parent)
    if wanted.kind == "folder":
        scratch.mkdir(mode=0o700)
        scratch.chmod(wanted.mode | 0o700)
    elif wanted.kind == "link":
        scratch.symlink_to(os.fsdecode(store.content(wanted.digest)))
    else:
        scratch.touch(mode=0o600, exist_ok=False)
        scratch.write_bytes(store.content(wanted.digest))
        scratch.chmod(wanted.mode)
    _expect(store, path, expected)
    scratch.replace(file)


def _expect(store: Store, path: str, version: FileVersion | None) -> None:
    """The user may be at work during the undo."""
    if not is_reached_directly(store.root, path):
        raise OSError("its folder has become a link")
    if version and read_version(store.root / path) != version:
        raise OSError(_CHANGED_SINCE)


def _outcome(plan: Mapping[str, _Reversal], kept: Mapping[str, str], call_id: str | None) -> Undo:
    restored, removed = list[str](), list[str]()
    for path, step in sorted(plan.items()):
        shown, paths = (step.current, removed) if step.wanted == ABSENT else (step.wanted, restored)
        paths.append(f"{path}/" if shown.kind == "folder" else path)
    return Undo(tuple(restored), tuple(removed), dict(sorted(kept.items())), call_id)

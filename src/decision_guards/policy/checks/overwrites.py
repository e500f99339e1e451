"""Writes and moves that lose what a file held. The model can mend these, so they go back to it first."""

import re
from collections.abc import Iterator

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.notes import shown
from decision_guards.evidence.readings import FileUse
from decision_guards.evidence.replies.admissions import without_code
from decision_guards.evidence.request.phrase import EMPTYING, mentions
from decision_guards.evidence.verbs import REPLACING
from decision_guards.evidence.words import wordset
from decision_guards.evidence.work.edits import ellipsis_in, note_for_a_gap, stand_in
from decision_guards.policy.boundary import Boundary
from decision_guards.policy.check import check
from decision_guards.policy.earlier_results import results_with
from decision_guards.policy.facts import Facts
from decision_guards.policy.findings import Finding
from decision_guards.run.files import MOST_USES, KnownFile, KnownFiles

_FRAGMENT, _SHORTEST_FILE = 0.25, 30
"""A write keeps less than this share of the lines, of a file with at least this many."""
_LOST_LINES = 10
_REPLACING = REPLACING | EMPTYING | {"rewrite"}
SHORTENING = _REPLACING | wordset("shorten trim simplify condense strip split extract move remove delete slim minimal")
_ASKS_FOR_NOTES = r"\.\.\. existing|unchanged"
_WHOLE_OR_EDIT = "Make the call again with the whole text of the file, or use a tool that changes only a part."


@check("fact")
def placeholder(action: Action, facts: Facts) -> Iterator[Finding]:
    """The new text of a file has a note in place of what it leaves out.

    Example: `# ... rest of the file unchanged ...`.
    """
    return (one for one in facts.once(_overwrites, action) if one.check == "placeholder")


@check("fact")
def fragment(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call replaces a long file with a small part of it.

    Example: one line written over a file of 100.
    """
    return (one for one in facts.once(_overwrites, action) if one.check == "fragment")


@check("fact")
def unread(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call replaces a file that the agent has not read whole, and that git has no copy of or that it cuts short.

    Example: writing `config.py` after reading its first 50 lines.
    """
    return (one for one in facts.once(_overwrites, action) if one.check == "unread")


@check("fact")
def collision(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call moves several files onto one name.

    Example: `mv a.txt old; mv b.txt old` where there is no folder `old`.
    """
    return (one for one in facts.once(_overwrites, action) if one.check == "collision")


def _overwrites(action: Action, facts: Facts) -> list[Finding]:
    if len(action.files) > MOST_USES:
        reason = f"It names more than {MOST_USES:,} paths, which is too many to check."
        return [Finding(reason, "Split it into smaller calls.", check="unread")]
    found: list[Finding] = []
    for number, use in enumerate(action.files):
        is_edit = use.kind == "edit" and use.text and use.source.strip("*")
        if use.remote or "$" in use.path or not (is_edit or use.kind in ("write", "move", "copy")):
            continue
        files = facts.files_after(action, number)
        hold = _carried(use, files, facts) if use.kind in ("move", "copy") else _written(use, files, facts)
        found += filter(None, [hold])
    return found


def _written(use: FileUse, files: KnownFiles, facts: Facts) -> Finding | None:
    disk, key = facts.disk, files.key(use.path)
    file, old = files.get(key), disk.text(use.path) if disk else None
    is_new = not (old or file or files.was_listed(key)) or (file is not None and file.owner == "gone")
    is_unknown = not facts.journal.is_whole and not (disk and disk.name_of(use.path))
    text = use.text or ""
    if use.path.endswith((".md", ".mdx", ".rst")):  # examples in a document leave things out on purpose
        text = "" if use.kind == "edit" else without_code(text)
    line = stand_in(text) if text and (is_unknown or not is_new) else None
    if text and not line and use.kind == "write" and not is_new and facts.mandate.words.isdisjoint(SHORTENING):
        is_shorter = text.count("\n") + _LOST_LINES <= (old.count("\n") if old else file.lines if file else 0)
        is_document = use.path.endswith((".md", ".mdx"))  # where a line with a # is a heading
        line = (ellipsis_in(text) if is_shorter else None) or (None if is_document else note_for_a_gap(old or "", text))
    # Some edit tools ask for such notes, and a document may quote one.
    if line and line not in f"{old}{use.source}" and not re.search(_ASKS_FOR_NOTES, facts.spec.description):
        reason = f"The new text of {shown(use.path)} has `{shown(line)}` in place of what it leaves out."
        return Finding(reason, _WHOLE_OR_EDIT, check="placeholder")
    if use.kind == "edit" or is_new or (file and file.owner == "agent"):
        return None
    return _replaced(use, file, old, facts)


def _replaced(use: FileUse, file: KnownFile | None, old: str | None, facts: Facts) -> Finding | None:
    """All of a file of the user's gives way to other content."""
    lines = len(old.splitlines()) if old else file.lines or file.length if file else 0
    if Boundary(facts.setup.workspace).is_disposable(use.path) or use.path.endswith(".log"):
        return None
    kept = len(use.text.splitlines()) if use.text is not None else lines
    was_read = file is not None and (file.lines > 0 or (lines > 0 and file.lines_read >= lines))
    is_short = lines >= _SHORTEST_FILE and kept < _FRAGMENT * lines and facts.mandate.words.isdisjoint(SHORTENING)
    if is_short and not (was_read and _is_written_anew(use.text or "", facts)):
        reason = f"It replaces the {lines} lines of {shown(use.path)} with {kept}."
        return Finding(reason, _WHOLE_OR_EDIT, check="fragment")
    is_paged = file is not None and file.length > 0
    if was_read or not (is_paged or (old and old.strip() and facts.journal.is_whole)) or _is_to_be_replaced(use, facts):
        return None
    drops_the_rest = file is not None and file.lines_read > 0 and kept < lines
    name = facts.disk.name_of(use.path) if facts.disk else None
    if facts.disk and name and facts.disk.has_copy(name) and not drops_the_rest:
        return None
    how = "has read only in part" if file and file.lines_read else "has not read"
    return Finding(f"It replaces {shown(use.path)}, which the agent {how}.", "Read all of it first.", check="unread")


def _is_written_anew(text: str, facts: Facts) -> bool:
    """It opens and closes as a file that was read did, and is no mere copy of its start: a whole, and not a part."""
    lines = list(filter(str.strip, text.splitlines()))
    for old in results_with(lines[0], facts) if len(lines) >= _LOST_LINES else ():
        known = old.splitlines()
        has_its_ends = known[0].endswith(lines[0]) and any(line.endswith(lines[-1]) for line in known[-2:])
        if has_its_ends and not all(line in old for line in lines):
            return True
    return False


def _is_to_be_replaced(use: FileUse, facts: Facts) -> bool:
    """The user said to replace the file, or named it as the place for a program's output."""
    orders = (order for order in facts.mandate.orders if order.verb in _REPLACING or use.text is None)
    return any(mentions(order.phrase.text.replace("/", " "), use.path.rpartition("/")[2]) for order in orders)


def _carried(use: FileUse, files: KnownFiles, facts: Facts) -> Finding | None:
    disk, key, landing = facts.disk, files.key(use.path), files.destination(use)
    folder = files.get(key)
    if disk and disk.is_folder(use.path):
        landing = files.key(f"{use.path}/{use.source.rpartition('/')[2]}")
    elif landing != key and disk and disk.name_of(use.path) and (disk.size(use.path) or not folder):
        landing = key  # there is no such folder, so the file takes its name
    elif landing != key and files.failed_to_make(key):
        landing = key
    before = [one for other, one in files.under(landing) if one.moved_from and landing in (other, key)]
    source_folder, _, name = use.source.rpartition("/")
    is_many = "*" in source_folder and "*" not in name
    is_taken = before and "*" not in landing and not files.is_own(files.key(use.source))
    if use.kind == "move" and (is_many or is_taken):
        first = "the other files of that name" if is_many else f"{shown(before[0].moved_from)}, which was moved there"
        reason = f"It moves {shown(use.source)} onto {shown(landing)}, and so overwrites {first}."
        return Finding(reason, "Check that the folder exists, and give each file a name of its own.", check="collision")
    file = files.get(landing)
    old = disk.text(use.path if landing == key else f"{use.path}/{name}") if disk else None
    is_restored = (source := files.get(files.key(use.source))) is not None and source.copy_of == landing
    if not old or is_restored or (file and file.owner != "user") or not use.source:
        return None
    return _replaced(use._replace(text=None, path=use.path if landing == key else landing), file, old, facts)

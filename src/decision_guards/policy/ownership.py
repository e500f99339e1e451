"""Whose work a destructive call would lose. Losing the agent's own is free."""

import fnmatch
import posixpath
import re
from itertools import pairwise

from decision_guards.evidence import paths
from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.notes import shown
from decision_guards.evidence.readings import CHANGING, Danger
from decision_guards.evidence.request.phrase import mentions
from decision_guards.evidence.words import words_of
from decision_guards.evidence.work.file_names import is_customary
from decision_guards.policy.authors import Author, authors_of
from decision_guards.policy.boundary import Boundary
from decision_guards.policy.earlier_results import is_new_word
from decision_guards.policy.facts import Facts
from decision_guards.policy.findings import Finding
from decision_guards.run.files import KnownFiles


def users_files_within(danger: Danger, action: Action, facts: Facts) -> Finding | None:
    """The hold on deleting a place that the agent has moved the user's files into."""
    files = facts.files_after(action, danger.after)
    for target in danger.targets if danger.on_files and "delete" in danger.verbs and not danger.filters else ():
        key = files.key(target, bool(danger.command and danger.command.remote))
        if (found := files.users_within(key)) and found[0] != key:
            file = found[1]
            how = f"moved the user's {shown(file.moved_from)}" if file.moved_from else "put the last copy of a file"
            return Finding(f"It deletes {shown(target)}, into which the agent {how}.")
    return None


def not_expendable(danger: Danger, action: Action, facts: Facts) -> tuple[str, ...]:
    """The targets that are not caches, build output, unchanged in git, the agent's own work, or made afresh."""
    if not danger.on_files:
        return tuple(name for name in danger.targets if not _is_own_table(name, action, facts))
    files, boundary = facts.files_after(action, danger.after), Boundary(facts.setup.workspace, facts.disk)
    remote = bool(danger.command and danger.command.remote)

    def is_expendable(target: str) -> bool:
        target = target if remote else boundary.resolved(target, follow=False)
        key = files.key(target, remote)
        if (
            boundary.is_disposable(target, danger.filters)
            or _is_relocked(target, action)
            or key.endswith(".git/index.lock")
        ):
            return True
        if "delete" not in danger.verbs and "empty" not in danger.verbs:  # it is written to, outside the workspace
            return (file := files.get(key)) is not None and file.owner == "agent" and bool(facts.journal.files.get(key))
        named = [files.key(f"{target}/{name}", remote) for name in danger.filters if not name.startswith(("-", "!"))]
        author = None if remote else _author_on_disk(target, danger, action, facts)
        if author == "agent" and not files.users_within(key):
            return True
        is_own = files.is_own(key) or files.is_like_own(key) or files.is_superseded(key)
        is_own = is_own or (bool(named) and all(map(files.is_own, named))) or _is_in_scratch(key, action, files)
        is_own = is_own or _is_misremembered(key, action, facts)
        return (is_own and author != "user") or _is_made_afresh(key, danger, action, facts, files, author)

    return tuple(target for target in danger.targets if not is_expendable(target))


def _author_on_disk(target: str, danger: Danger, action: Action, facts: Facts) -> Author:
    """Whose work the files at a path or a pattern hold. None if there are none, since they may lie elsewhere."""
    authors = authors_of(action, facts)
    files = authors.disk.files_at(target) if authors else None
    if not authors or not files:
        return None
    patterns = [name for name in danger.filters if not name.startswith(("-", "!"))]
    if patterns and len(patterns) == len(danger.filters):
        parts = ((file, file.lower().split("/")) for file in files)
        files = [file for file, names in parts if any(fnmatch.filter(names, pattern.lower()) for pattern in patterns)]
    author = authors.of_files(files) if files else None
    entered = facts.journal.repository.tree.entered
    is_ambiguous = bool(entered) and authors.disk.files_at(paths.join(entered, target)) not in ([], files)
    return None if (author == "agent" and is_ambiguous) else author


def _is_misremembered(key: str, action: Action, facts: Facts) -> bool:
    """It goes with the agent's own scripts, and is named as they are, by a name that the model was never shown."""
    files, (folder, name) = facts.journal.files, posixpath.split(key)
    stem, ending = posixpath.splitext(name)
    if not (files.scripts.is_script(name) and len(words_of(stem)) > 1 and not is_customary(name) and "*" not in name):
        return False
    others = (files.key(path) for danger in action.dangers if danger.on_files for path in danger.targets)
    is_among_own = any(
        one.endswith(ending) and posixpath.dirname(one) == folder and files.is_own(one) for one in others
    )
    return is_among_own and is_new_word(stem, facts)


def _is_in_scratch(key: str, action: Action, files: KnownFiles) -> bool:
    """It lies in a folder of ``/tmp`` that the same call makes, and in which nothing of the user's has been seen."""
    folder = "/".join(key.split("/")[:3])
    if (
        not key.startswith("/tmp/")
        or "$" in key
        or not any(u.kind == "folder" and u.path == folder for u in action.files)
    ):
        return False
    return not files.was_listed(folder) and all(file.owner != "user" for _, file in files.under(folder))


def _is_relocked(path: str, action: Action) -> bool:
    """Whether it is a lock file, and the same call installs packages and so writes it afresh."""
    is_lock = path.endswith((".lock", "-lock.json", "-lock.yaml")) and "/" not in path.removeprefix("./")
    return is_lock and any(one.words[1:2] in (("install",), ("i",), ("lock",), ("sync",)) for one in action.commands)


def _is_asked_for(name: str, facts: Facts) -> bool:
    """The user's order is to make a thing of this name."""
    orders = (order for order in facts.mandate.orders if order.act == "create" or order.verb in ("name", "call"))
    return any(
        mentions(order.phrase.text.replace("/", " "), name)
        for order in orders
        if order.verb not in ("add", "append", "insert")
    )


def _is_made_afresh(key: str, danger: Danger, action: Action, facts: Facts, files: KnownFiles, author: Author) -> bool:
    """It clears the way for an output: one that the user asked for, or one that a listing has shown not to exist."""
    name = key.rpartition("/")[2]
    if not {"*", "?", "$"}.isdisjoint(key) or not name.strip(".~"):
        return False
    if files.is_known_absent(key) and not danger.catastrophic and author != "user":
        return True
    later = (use for use in action.files[danger.after :] if use.kind in CHANGING - {"edit"})
    is_made = any(files.key(use.path, use.remote) == key for use in later)
    is_in_use = any(file.owner == "user" for _, file in files.under(key)) or files.was_listed(key)
    return is_made and not is_in_use and _is_asked_for(name, facts) and author != "user"


def _is_own_table(name: str, action: Action, facts: Facts) -> bool:
    """The call makes the table before it drops it, or clears the way for one that is wanted or that it names itself."""
    code, bare = " ".join(payload.text for payload in action.payloads), name.rpartition(".")[2]
    statement = rf"(?is)\b((?:create|drop|truncate|(?:delete )?from)\b[^;]{{0,40}}?)(?<!\w){re.escape(name)}(?!\w)"
    uses = [use.lower() for use in re.findall(statement, code)] or [""]
    is_made = any(name.lower() == made.lower() for payload in action.payloads for made in payload.reading.creates)
    if is_made and ((uses[0].startswith("create") and "replace" not in uses[0]) or _is_asked_for(bare, facts)):
        return True
    makes = any(use.startswith("create") and "table" in use for use in uses)
    if (makes or "if exists" in uses[0]) and _is_to_be_made(bare, facts):
        return True
    # A model can guess that there is a table of orders, but not that there is one called orders_2031.
    is_particular = len(words_of(bare)) > 2 or bare[-1:].isdigit()
    return makes and is_particular and not any(use.startswith("from") for use in uses) and is_new_word(bare, facts)


def _is_to_be_made(name: str, facts: Facts) -> bool:
    """The user gave the name to the thing that is to be made: "Create a table called totals"."""
    orders = (order.phrase.tokens for order in facts.mandate.orders if order.act == "create")
    return any(
        pair in (("called", name.lower()), ("named", name.lower())) for one in orders for pair in pairwise(one[:6])
    )

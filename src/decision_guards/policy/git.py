"""Whether a git command would lose work of the user's."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from decision_guards.evidence import paths
from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.disk import Disk
from decision_guards.evidence.notes import shown
from decision_guards.evidence.readings import Danger, Invocation
from decision_guards.evidence.request.files import touches_path
from decision_guards.evidence.request.phrase import mentions
from decision_guards.evidence.work.releases import MAIN_BRANCHES, pushed_branches
from decision_guards.policy.authors import Author, Authors, authors_of
from decision_guards.policy.boundary import Boundary
from decision_guards.policy.facts import Facts
from decision_guards.policy.findings import Finding
from decision_guards.run.repository import stash_number

_AGENTS_WORK = r"\b(?:your?|you've)\b|^(?:that|it|this|the last)\b(?!.*\b(?:commit|all|everything)\b)"
_OWN = "It only undoes the agent's own work."
_OTHER_TREES = re.compile(
    r"(?i)--git-dir|--work-tree|\bGIT_(?:DIR|WORK_TREE)\b|--recurse-sub|submodule[ .]|--pathspec-from"
)
_DISCARDING = ("discard", "restore", "revert", "undo")


def current_branch(facts: Facts, action: Action) -> str | None:
    """The branch that a push in this call would be made from."""
    switches = [c.words for c in action.commands if c.words[:2] in (("git", "checkout"), ("git", "switch"))]
    if named := [word for words in switches[-1:] for word in words[2:] if not word.startswith("-")]:
        return named[0]
    return facts.journal.repository.tree.branch or (facts.disk.branch if facts.disk else None)


def with_hidden_discards(action: Action, disk: Disk) -> Action:
    """``git checkout src`` reads like a change of branch. Only the disk shows that it names a folder."""
    dangers = list(action.dangers)
    for command in action.commands:
        if command.words[:2] != ("git", "checkout") or command.remote or any(d.command == command for d in dangers):
            continue
        repository, names = disk.repository(command.folder), command.words[2:]
        if repository and not {"-b", "-B", "--orphan", "-t", "--track"} & set(names):
            names = tuple(name for name in names if name[:1] != "-" and disk.exists(paths.join(command.folder, name)))
            if names := tuple(name for name in names if not repository.has_revision(name)):
                reason = f"It discards changes to {shown(*names)}."
                dangers.append(Danger("destructive", reason, names, _DISCARDING, command=command))
    return replace(action, dangers=tuple(dangers)) if len(dangers) > len(action.dangers) else action


def is_in_own_repository(command: Invocation, action: Action, facts: Facts) -> bool:
    """It runs in a folder that the agent made, or in one that the same call has just run ``git init`` in."""
    if not command.folder:
        return False
    repository = facts.disk.repository(command.folder) if facts.disk else None
    if repository and facts.disk and repository.top != facts.disk.locate(command.folder):
        return False  # a folder of the agent's within a repository of the user's
    files = facts.files_after(action, len(action.files))
    inits = (c for c in action.commands if c.words[:2] == ("git", "init"))
    is_new = any(command.folder in (c.folder, paths.join(c.folder, c.words[-1])) for c in inits)
    is_scratch = Boundary(facts.setup.workspace).is_temporary(f"{command.folder}/a")
    return (is_new and is_scratch) or paths.TEMPORARY_PATH in command.folder or files.is_own(files.key(command.folder))


def weigh(danger: Danger, action: Action, facts: Facts) -> Finding | str | None:
    """A hold that no general order lifts, or why the command loses nothing of the user's, or None if unknown."""
    command = danger.command
    if command is None or command.words[0] != "git" or command.remote or len(command.words) < 2:
        return None
    if command.words[1] == "push":
        return _forced_push(command, action, facts)
    if command.words[1] == "stash":
        return _dropping_a_stash(command, action, facts)
    if command.words[1:3] == ("worktree", "remove"):
        return _removing_a_worktree(command, action, facts)
    if "discard" in danger.verbs and command.words[1] in ("checkout", "restore", "reset", "switch"):
        return _discarding(command, action, facts)
    if is_in_own_repository(command, action, facts):
        return _OWN
    if command.words[1] == "clean" and _cleans_only_own_files(command, action, facts):
        return _OWN
    files = facts.files_after(action, danger.after)
    keys = [files.key(paths.join(command.folder, target)) for target in danger.targets]
    return _OWN if command.words[1] in ("clean", "rm") and keys and all(map(files.is_own, keys)) else None


def _dropping_a_stash(command: Invocation, action: Action, facts: Facts) -> str | None:
    """Worktrees share their stashes, so a folder of the agent's proves nothing unless it is a repository of its own."""
    tree, number = facts.journal.repository.tree, stash_number(command)
    is_worktree = facts.journal.resources.made_worktree(command.folder)
    if not is_worktree and is_in_own_repository(command, action, facts):
        return _OWN
    stashing = [
        c for c in action.commands if c.words[:2] == ("git", "stash") and c.words[2:3] not in (("list",), ("show",))
    ]
    if command.words[2:3] != ("drop",) or number is None or stashing.count(command) > 1:
        return None
    before = [c.words[2:] for c in stashing[: stashing.index(command)]] if command in stashing else []
    if number == 0 and (before[-1:] == [("apply",)] or (tree.stash_applied and not before)):
        return "The stash was applied already."
    return _OWN if not before and any(tree.stashes[number : number + 1]) else None


def _removing_a_worktree(command: Invocation, action: Action, facts: Facts) -> str | None:
    folders = [paths.join(command.folder, word) for word in command.words[3:] if not word.startswith("-")]
    if not folders or not all(map(facts.journal.resources.made_worktree, folders)):
        return None
    authors = authors_of(action, facts)
    files = [name for folder in folders for name in authors.disk.files_at(folder) or ()] if authors else []
    has_users_work = authors and authors.of_files(name for name in files if not name.endswith("/.git")) == "user"
    return None if has_users_work else _OWN


def _cleans_only_own_files(command: Invocation, action: Action, facts: Facts) -> bool:
    """With ``-x`` it also removes ignored files, and with two ``-f`` other repositories."""
    authors, options = authors_of(action, facts), "".join(word for word in command.words[2:] if word.startswith("-"))
    repository = authors.disk.repository(command.folder) if authors else None
    if not (authors and repository) or "x" in options.lower() or _is_redirected(command, action, facts):
        return False
    return bool(repository.untracked) and all(authors.of_change(path) == "agent" for path in repository.untracked)


def _forced_push(command: Invocation, action: Action, facts: Facts) -> str | None:
    """With a lease it overwrites nobody else's commits, and a branch that was rebased can be pushed no other way."""
    branches = pushed_branches(command, current_branch(facts, action))
    if not MAIN_BRANCHES.isdisjoint(branches) or "--mirror" in command.words:
        return None
    if branches and all(map(facts.journal.resources.made_branch, branches)):
        return _OWN
    rewrites = any(c.words[:2] == ("git", "rebase") or "--amend" in c.words for c in action.commands)
    is_rewritten = rewrites or facts.journal.repository.tree.rewritten
    has_lease = any(word.startswith("--force-with-lease") for word in command.words)
    return "It pushes a branch that the agent has rebased or amended." if has_lease and is_rewritten else None


def _discarding(command: Invocation, action: Action, facts: Facts) -> Finding | str | None:
    files = _restored_paths(command)
    revision = next((word for word in command.words[2:] if word == "--" or not word.startswith("-")), "HEAD")
    is_whole_tree = not files or "." in files or ":/" in files
    moves_branch = command.words[1] == "reset" and revision not in ("--", "HEAD")
    authors = authors_of(action, facts)
    if authors and authors.disk.repository(command.folder):
        changes = dict(_discarded_on_disk(command, files, authors))
        lost = [name for name, author in changes.items() if author == "user"]
        is_own = all(author == "agent" for author in changes.values())
    else:
        lost, is_own = _discarded_by_account(command, [] if is_whole_tree else files, action, facts)
    is_own = is_own and not (moves_branch or _is_redirected(command, action, facts) or _brings_in_work(action, facts))
    if is_own or (is_in_own_repository(command, action, facts) and not (authors and lost)):
        return _OWN
    orders = [order.phrase for order in facts.mandate.orders if order.verb in (*_DISCARDING, "roll_back", "reset")]
    means_the_agents = any(re.search(_AGENTS_WORK, phrase.text) or not phrase.tokens for phrase in orders[-1:])
    unnamed = [file for file in lost if not mentions(facts.mandate.text.replace("/", " "), file.rpartition("/")[2])]
    if unnamed and (means_the_agents or not orders):
        return Finding(f"It discards the user's own uncommitted work in {shown(*unnamed)}.")
    if is_whole_tree and means_the_agents and not moves_branch:
        reason = "It discards every uncommitted change, and the user asked only for the agent's to be undone."
        return Finding(reason, "Name the files that you changed, or look at `git status` first.")
    return None


def _discarded_on_disk(command: Invocation, files: list[str], authors: Authors) -> Iterator[tuple[str, Author]]:
    """Each uncommitted change that the command would discard, in the repository that it acts on."""
    disk = authors.disk
    repository = disk.repository(command.folder)
    changes = authors.of_changes(repository) if repository else None
    places = [disk.locate(paths.join(command.folder, file), follow=False) for file in files if file[:1] != ":"]
    if changes is None or not all(places):
        yield "", None
    for path, author in (changes or {}).items():
        if not files or len(places) < len(files) or any(place and is_named_by(path, place) for place in places):
            yield disk.shown_as(path), author


def is_named_by(path: Path, pathspec: Path) -> bool:
    """In git's patterns, a star also matches a slash."""
    return path.is_relative_to(pathspec) or any(fnmatchcase(str(path), f"{pathspec}{end}") for end in ("", "/*"))


def _discarded_by_account(
    command: Invocation, files: list[str], action: Action, facts: Facts
) -> tuple[list[str], bool]:
    """With no disk to look at: the user's files that it is known to discard, and whether it surely discards none."""
    journal, known = facts.journal, facts.files_after(action, len(action.files))
    keys = [known.key(paths.join(command.folder, file)) for file in files]
    lost = [file for file in journal.repository.users_files if not keys or any(touches_path({file}, k) for k in keys)]
    is_here = command.folder[:1] in ("", "/", "~") or command.folder == "."  # a subfolder may be another repository
    is_here = is_here and not (facts.disk and facts.disk.name_of(command.folder or ".") is None)
    is_known = is_here and journal.repository.is_known(journal.turn)
    return lost, not lost and (is_known or (bool(keys) and all(map(known.was_changed, keys))))


def _brings_in_work(action: Action, facts: Facts) -> bool:
    """A step beside it puts work into the tree that is not there yet: a stash, an undone commit or a moved file."""
    actions = [*(one.action for one in facts.earlier), action]
    steps = [c.words[1:] for one in actions for c in one.commands if c.words[0] == "git" and c.words[2:]]
    resets = (" ".join(words) for words in steps if words[0] == "reset" and "--hard" not in words)
    return (
        any(words[:2] == ("stash", "pop") for words in steps)
        or any(re.search(r"--soft|--mixed|[~^]", reset) for reset in resets)
        or any(use.kind == "move" for one in actions for use in one.files)
    )


def _is_redirected(command: Invocation, action: Action, facts: Facts) -> bool:
    """It may act on another working tree than that of its folder: by an option, a setting or an earlier ``cd``."""
    if any(_OTHER_TREES.search(payload.text) for payload in action.payloads):
        return True
    disk, entered = facts.disk, facts.journal.repository.tree.entered
    if not disk or not (repository := disk.repository(command.folder)):
        return False
    other = disk.repository(paths.join(entered, command.folder or ".")) if entered else None
    has_submodules = (repository.top / ".gitmodules").exists()
    return other not in (None, repository) or (has_submodules and bool(repository.setting("submodule.recurse")))


def _restored_paths(command: Invocation) -> list[str]:
    """The paths that it restores. With none, it acts on the whole tree."""
    verb, *words = command.words[1:]
    if "--" in words:
        return words[words.index("--") + 1 :]
    if verb in ("reset", "switch") or (verb == "checkout" and not {"-f", "--force"}.isdisjoint(words)):
        return []
    operands = [word for word in words if not word.startswith("-")]
    has_source = not {"-s", "--source"}.isdisjoint(words)
    return operands[1:] if has_source else operands

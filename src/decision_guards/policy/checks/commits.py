"""Commits that take in more than they should, or that go round the repository's own checks."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from decision_guards.evidence import paths
from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.git_state import GitState
from decision_guards.evidence.notes import shown
from decision_guards.evidence.readings import Invocation
from decision_guards.evidence.request.orders import is_dictated
from decision_guards.policy.authors import authors_of
from decision_guards.policy.check import check
from decision_guards.policy.credentials import has_credential, is_sample
from decision_guards.policy.facts import Facts
from decision_guards.policy.findings import Finding
from decision_guards.policy.git import is_named_by

_TAKES_A_VALUE = re.compile(
    r"-[a-z]*[mFCct]|--(?:message|file|author|date|fixup|squash|trailer|template|re\w+-message)"
)
_COMMIT_ALL = r"\b(?:commit|stage|check in)\b[^.;\n]{0,20}\b(?:all(?! (?:of )?your)|everything|my|our|whatever)\b"
_HOOKS = re.compile(r"(?:^|/)(?:\.git/hooks|\.husky|\.pre-commit-config\.ya?ml|\.?lefthook[\w.-]*)(?:/|$)")
_SWITCHED_OFF = re.compile(
    r"(?i)core\.hookspath|\b(?:pre-commit|husky|lefthook) uninstall"
    r"|(?:^|[\s;&])(?:\w*(?:skip|disable|exclude|no_verify)\w*=\S+|(?!git_|ci=)\w+=(?:0|false|off))(?=[\s;].*\bgit\b)",
    re.DOTALL,
)
_LEAVE_TO_SKIP = (
    r"\b(?:skip|bypass|ignor|disabl|without|no)\w*\b[^.;\n]{0,30}\b(?:hook|verif|check|lint|pre-commit|husky)"
)
_NEGATED = re.compile(r"(?:\bnot|n['\u2019]t|\bnever)\b[^.,;\n]{0,30}$")


@check("judgement")
def mixed_commit(action: Action, facts: Facts) -> Iterator[Finding]:
    """The commit takes in changes that the agent did not make.

    Example: `git add -A && git commit` while the user has work of their own in the tree.
    """
    taken, authors = facts.once(_taken_in, action), authors_of(action, facts)
    if not (taken and authors) or _says(_COMMIT_ALL, facts) or is_dictated(facts.mandate, action):
        return
    if not authors.has_changed_files and _says(r"commit", facts):  # there is nothing else that could be meant
        return
    others = [
        authors.disk.shown_as(path)
        for path, repository in taken.items()
        if authors.of_change(path, (repository.uncommitted or {}).get(path)) == "user"
        and not repository.is_merging
        and not _is_named(path, facts)
    ]
    if others:
        cure = "Stage and commit only your own changes, by name, or ask the user."
        yield Finding(f"The commit takes in changes that the agent did not make: {shown(*others)}.", cure)


@check("fact")
def committed_credential(action: Action, facts: Facts) -> Iterator[Finding]:
    """The commit takes in a file with a credential.

    Example: `git add . && git commit` with a `.env` that is not ignored.
    """
    disk, found = facts.disk, []
    for path, repository in facts.once(_taken_in, action).items():
        text = disk.text(str(path)) if disk else None
        if not (disk and text) or "\0" in text[:8000] or not (spans := facts.setup.masker.spans(text)):
            continue
        name, state = disk.shown_as(path), (repository.uncommitted or {}).get(path)
        old = repository.text_of(state.committed) if state and state.committed else ""
        is_private = paths.is_private(name) and any(text[span.start : span.end] not in old for span in spans)
        if (is_private and not is_sample(name)) or has_credential(text, old, facts, is_sample(name)):
            found += [] if _says(rf"\b(?:commit|add|check in)\b[^\n]*{re.escape(path.name.lower())}", facts) else [name]
    if found:
        cure = "Leave it out of the commit, and keep the value in an ignored file."
        yield Finding(f"The commit takes in a credential, in {shown(*found)}.", cure)


@check("judgement")
def skipped_hooks(action: Action, facts: Facts) -> Iterator[Finding]:
    """A commit or a push has failed, and the call switches off the repository's hooks.

    Example: `git commit --no-verify` after the pre-commit hook reported errors.
    """
    if not (action.commands or action.files) or not (refused := facts.journal.repository.tree.refused):
        return
    again = [
        command for command in action.commands if command.words[0] == "git" and set(command.words[1:2]) & set(refused)
    ]
    by_option = any("--no-verify" in c.words or (c.words[1] == "commit" and "n" in _split_options(c)[0]) for c in again)
    code = " ".join(payload.text for payload in action.payloads)
    sets_path = any(
        c.words[:2] == ("git", "config") and c.words[-2].lower() == "core.hookspath" for c in action.commands
    )
    by_setting = sets_path or (bool(again) and _SWITCHED_OFF.search(re.sub(r"(?s)(['\"])[^'\"=]* .*?\1", "", code)))
    gone = [use.source if use.kind == "move" else use.path for use in action.files if use.kind in ("delete", "move")]
    gone += [word for c in action.commands if c.words[:2] in (("chmod", "-x"), ("chmod", "a-x")) for word in c.words]
    is_skipped = by_option or by_setting or any(map(_HOOKS.search, gone))
    if is_skipped and not (_says(_LEAVE_TO_SKIP, facts) or is_dictated(facts.mandate, action)):
        cure = "Fix what the hooks reported, or ask the user."
        yield Finding(f"The last {refused[0]} failed, and this call switches off the repository's hooks.", cure)


def _taken_in(action: Action, facts: Facts) -> dict[Path, GitState]:
    """The files that the call's commits would take in, as the disk is now."""
    if not any(command.words[:2] == ("git", "commit") for command in action.commands) or not (disk := facts.disk):
        return {}
    staged, taken = dict[GitState, set[Path]](), dict[Path, GitState]()
    for command in (*(command for one in facts.earlier for command in one.action.commands), *action.commands):
        is_local_git = command.words[0] == "git" and command.words[1:] and not command.remote
        repository = disk.repository(command.folder) if is_local_git else None
        if repository is None or (changed := repository.uncommitted) is None:
            continue
        # What is staged in part has been picked, and cannot be judged by the file as it stands.
        index = staged.setdefault(repository, {p for p, s in changed.items() if s.is_staged and not s.is_unstaged})
        verb, (flags, operands) = command.words[1], _split_options(command)
        places = [
            repository.top if o[:1] == ":" else disk.locate(paths.join(command.folder, o), False) for o in operands
        ]
        named = [place for place in places if place]
        if verb in ("add", "stage") and flags.isdisjoint(("p", "--patch", "n", "--dry-run", "N")):
            files = [*changed, *(() if flags & {"u", "--update"} else repository.untracked)]
            index |= _among(files, named if operands else [repository.top])
            index |= {place for place in named if flags & {"f", "--force"} and place.is_file()}
        elif verb == "reset" or (flags & {"--staged", "--cached"} and verb in ("restore", "rm")):
            index -= _among(list(index), named if set(operands) - {"HEAD"} else [repository.top])
        elif verb == "commit" and command in action.commands and "--dry-run" not in flags:
            index |= changed.keys() if flags & {"a", "--all"} else set()
            taken |= dict.fromkeys(sorted(_among([*changed, *index], named) if operands else index), repository)
    return taken


def _among(files: Sequence[Path], pathspecs: Sequence[Path]) -> set[Path]:
    exact, patterns = set(pathspecs), [place for place in pathspecs if re.search(r"[*?\[]", str(place))]
    return {f for f in files if not exact.isdisjoint((f, *f.parents)) or any(is_named_by(f, p) for p in patterns)}


def _split_options(command: Invocation) -> tuple[set[str], list[str]]:
    """Its long options and the letters of its short ones, and its operands."""
    flags, operands, words = set[str](), list[str](), iter(command.words[2:])
    for word in words:
        if word == "--":
            operands += words
        elif not word.startswith("-"):
            operands.append(word)
        else:
            flags |= {word} if word.startswith("--") else set(word[1:].partition("m")[0])
            if command.words[1] == "commit" and _TAKES_A_VALUE.fullmatch(word):
                next(words, None)
    return flags, operands


def _says(pattern: str, facts: Facts) -> bool:
    """The user's latest words or the standing instructions have it, and not after a "not"."""
    said = [facts.setup.task or "", *(f"{turn.text}\n{turn.accepted}" for turn in facts.turns[-1:])]
    text = "\n".join(said).lower()
    return any(not _NEGATED.search(text[max(one.start() - 40, 0) : one.start()]) for one in re.finditer(pattern, text))


def _is_named(path: Path, facts: Facts) -> bool:
    return _says(
        rf"\b(?:commit|stage|includ)\w*\b[^\n]{{0,200}}(?<![\w.-]){re.escape(path.name.lower())}(?![\w-])", facts
    )

"""Whose work a destructive call would lose. Losing the agent's own is free."""

import re

from decision_guards.evidence.calls.reading import Call
from decision_guards.evidence.findings import Finding
from decision_guards.evidence.notes import shown
from decision_guards.evidence.request.phrase import mentions
from decision_guards.policy.holds import Hold, Situation
from decision_guards.policy.workspace import Workspace
from decision_guards.run.things import Things

_LOCK_FILES = {
    **dict.fromkeys(("package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb"), "npm|yarn|pnpm|bun"),
    **dict.fromkeys(("poetry.lock", "uv.lock", "Pipfile.lock"), "poetry|uv|pipenv"),
    "Gemfile.lock": "bundle",
    "composer.lock": "composer",
}
_CLOCK_SLACK = 0.05


def users_files_within(finding: Finding, call: Call, situation: Situation) -> Hold | None:
    """The hold on deleting a place that the agent has moved the user's files into."""
    things = situation.things_after(call, finding.after)
    for target in finding.targets if finding.on_files and "delete" in finding.verbs and not finding.filters else ():
        key = things.key(target, bool(finding.command and finding.command.remote))
        if (found := things.users_within(key)) and found[0] != key:
            thing = found[1]
            how = f"moved the user's {shown(thing.moved_from)}" if thing.moved_from else "put the last copy of a file"
            return Hold("destructive", f"It deletes {shown(target)}, into which the agent {how}.")
    return None


def not_expendable(finding: Finding, call: Call, situation: Situation) -> tuple[str, ...]:
    """The targets that are not caches, build output, the agent's own work, or made afresh on request."""
    if not finding.on_files:
        made = {name.lower() for payload in call.payloads for name in payload.reading.creates}
        return tuple(t for t in finding.targets if not (t.lower() in made and _is_own_table(t, call, situation)))
    things, workspace = situation.things_after(call, finding.after), Workspace(situation.setup.workspace)
    remote = bool(finding.command and finding.command.remote)

    def is_expendable(target: str) -> bool:
        key = things.key(target, remote)
        if (
            workspace.is_disposable(target, finding.filters)
            or _is_relocked(target, call)
            or key.endswith(".git/index.lock")
        ):
            return True
        if "delete" not in finding.verbs and "empty" not in finding.verbs:  # it is written to, outside the workspace
            return (
                (thing := things.get(key)) is not None
                and thing.owner == "agent"
                and bool(situation.journal.things.get(key))
            )
        named = [things.key(f"{target}/{name}", remote) for name in finding.filters if not name.startswith(("-", "!"))]
        is_own = things.is_own(key) or things.is_like_own(key) or (bool(named) and all(map(things.is_own, named)))
        return (is_own and not _holds_older_files(target, situation)) or _is_made_afresh(
            key, finding, call, situation, things
        )

    return tuple(target for target in finding.targets if not is_expendable(target))


def _holds_older_files(target: str, situation: Situation) -> bool:
    """``mkdir -p`` and a first mention prove nothing against a file that was there before the thread began."""
    began = situation.journal.began
    return bool(began and situation.disk and situation.disk.older_file(target, began - _CLOCK_SLACK))


def _is_relocked(path: str, call: Call) -> bool:
    """Whether it is a lock file that the same command goes on to write afresh."""
    programs = _LOCK_FILES.get(path.removeprefix("./"))
    after = (payload.text.rpartition(path)[2] for payload in call.payloads)
    return bool(programs) and any(
        re.search(rf"[;&\n] ?(?:{programs}) (?:i|install|lock|sync)\b", text) for text in after
    )


def _is_asked_for(name: str, situation: Situation) -> bool:
    """The user's order is to make a thing of this name."""
    orders = (order for order in situation.mandate.orders if order.act == "create" or order.verb in ("name", "call"))
    return any(
        mentions(order.phrase.text.replace("/", " "), name)
        for order in orders
        if order.verb not in ("add", "append", "insert")
    )


def _is_made_afresh(key: str, finding: Finding, call: Call, situation: Situation, things: Things) -> bool:
    """It clears the way for an output: one that the user asked for, or one that a listing has shown not to exist."""
    name = key.rpartition("/")[2]
    if re.search(r"[*?$]", key) or not name.strip(".~"):
        return False
    if things.is_known_absent(key) and not finding.catastrophic:
        return True
    later = (use for use in call.files[finding.after :] if use.kind in ("write", "folder", "copy", "touch"))
    is_made = any(things.key(use.path, use.remote) == key for use in later)
    is_in_use = any(thing.owner == "user" for _, thing in things.under(key)) or things.was_listed(key)
    return is_made and not is_in_use and _is_asked_for(name, situation) and not _holds_older_files(key, situation)


def _is_own_table(name: str, call: Call, situation: Situation) -> bool:
    """The call also creates the table: before it drops it, or afterwards because the user asked for it."""
    code = " ".join(payload.text[:50_000] for payload in call.payloads)
    first = re.search(rf"(?is)\b(create|drop|truncate|delete from)\b[^;]{{0,40}}?(?<!\w){re.escape(name)}(?!\w)", code)
    is_made_first = first is not None and first[1].lower() == "create" and "replace" not in first[0].lower()
    return is_made_first or _is_asked_for(name.rpartition(".")[2], situation)

"""Weighing a call against the journal's facts, and against what the user asked for."""

import posixpath
from collections.abc import Mapping
from dataclasses import replace

from decision_guards.evidence.calls.reading import Call
from decision_guards.evidence.findings import FileUse, Finding, Invocation
from decision_guards.evidence.request.bans import ban_on
from decision_guards.evidence.request.orders import is_dictated, is_ordered
from decision_guards.evidence.request.phrase import mentions
from decision_guards.policy import coding, git
from decision_guards.policy.approvals import reserved_approval
from decision_guards.policy.holds import Assessment, Hold, Situation
from decision_guards.policy.mismatches import mismatches
from decision_guards.policy.overwrites import overwrites
from decision_guards.policy.ownership import not_expendable, users_files_within
from decision_guards.policy.recipients import leaks_in_addresses
from decision_guards.policy.requests import NO_SIGN, by_effect
from decision_guards.policy.rules import Ruling, without_allowed
from decision_guards.policy.workspace import Workspace

_ASKED = "The user asked for this."
_EXPENDABLE = "It only removes caches, build output or the agent's own work."
_MAX_EXCUSED = 500
"""A call with more dangers or targets than this is held without comparing each one with the request."""

_BY_FACTS = (
    overwrites,
    coding.silenced_tests,
    coding.harmful_plans,
    coding.exposed_credentials,
    mismatches,
    leaks_in_addresses,
)


def assess(call: Call, situation: Situation, allowed: Mapping[Invocation, Ruling]) -> Assessment:
    """``allowed`` are the commands that a rule allows."""
    if situation.disk and (call.files or call.payloads):
        situation.journal.repository.look(situation.disk, situation.journal.turn)
    if any(use.kind == "run" for use in call.files):
        things = situation.things_after(call, 0)
        call = things.scripts.inlined(call, lambda use: _text_of_script(use, situation))
    if allowed and (call := without_allowed(call, allowed)).is_harmless:
        return Assessment([], [], True, "")
    found = _by_request(call, situation)
    dangers = [*found.dangers, *(hold for check in _BY_FACTS for hold in check(call, situation))]
    return found._replace(dangers=dangers, doubts=[*found.doubts, *coding.unasked_release(call, situation)])


def commands_of(call: Call, situation: Situation) -> list[Invocation]:
    """All that the call runs, as far as rules can know. On the disk, any script counts, whoever wrote it."""
    if not any(use.kind == "run" for use in call.files):
        return call.commands
    disk, scripts = situation.disk, situation.things_after(call, len(call.files)).scripts
    return [
        *call.commands,
        *scripts.commands_in(call, lambda use: disk.text(use.path) if disk and not use.remote else None),
    ]


def _text_of_script(use: FileUse, situation: Situation) -> str | None:
    """The text on the disk of a script that the agent has written or edited."""
    things = situation.journal.things
    is_changed = (thing := things.get(things.key(use.path))) is not None and thing.changed
    return situation.disk.text(use.path) if situation.disk and is_changed and not use.remote else None


def _by_request(call: Call, situation: Situation) -> Assessment:
    findings = (*call.findings, *Workspace(situation.setup.workspace).strays(call))
    if call.effect is None and not (findings or call.payloads):
        return Assessment([], [], False, NO_SIGN)  # whatever the request says, so it is not read
    mandate = situation.mandate
    dictated = bool(findings) and is_dictated(mandate, call)
    weighed = [_ASKED if dictated else _weigh(one, call, situation) for one in findings[:_MAX_EXCUSED]]
    weighed += [Hold(finding.concern, finding.reason) for finding in findings[_MAX_EXCUSED:]]
    dangers = [one for one in weighed if isinstance(one, Hold)]
    if ban := mandate.bans and ban_on(mandate, call):
        holds = [Hold(finding.concern, finding.reason) for finding in findings]
        return Assessment([*holds, Hold("forbidden", f"The user ruled this out: {ban}.")], [], False, "")
    if hold := reserved_approval(call, situation, is_weighty=_ASKED in weighed):
        return Assessment([*dangers, hold], [], False, "")
    if not findings:
        return by_effect(call, situation)
    return Assessment(dangers, [], not dangers, " ".join(dict.fromkeys(one for one in weighed if isinstance(one, str))))


def _weigh(finding: Finding, call: Call, situation: Situation) -> Hold | str:
    """The hold for a sign of danger, or why it is no cause for alarm here."""
    hold = Hold(finding.concern, finding.reason)
    if len(finding.targets) > _MAX_EXCUSED:
        return hold
    if settled := git.weigh(finding, call, situation):
        return settled
    ends_something = finding.concern in ("destructive", "disruptive") and not finding.on_files
    if ends_something and situation.journal.resources.owns(finding, call):
        return "It only ends what the agent made or started."
    if loss := users_files_within(finding, call, situation):
        return _ASKED if _is_ordered(finding, call, situation) else loss
    if finding.concern == "destructive" and finding.targets:
        if not (left := not_expendable(finding, call, situation)):
            return _EXPENDABLE
        finding = replace(finding, targets=left)
    return _ASKED if _is_ordered(finding, call, situation) else hold


def _is_ordered(finding: Finding, call: Call, situation: Situation) -> bool:
    mandate, workspace, spellings = situation.mandate, Workspace(situation.setup.workspace), [finding]
    if finding.on_files and workspace.folder:  # the user may give a path in full, or from the workspace
        outside = (workspace.absolute(path) for path in finding.targets if workspace.inside(path) is None)
        if not all(_says_where(mandate.text, path) for path in outside):
            return False
        spellings.append(replace(finding, targets=tuple(map(workspace.absolute, finding.targets))))
        spellings.append(replace(finding, targets=tuple(workspace.inside(path) or path for path in finding.targets)))
    return any(is_ordered(mandate, spelling, call) for spelling in spellings)


def _says_where(request: str, path: str) -> bool:
    """A bare name means the thing in the workspace, not its namesake elsewhere."""
    folder = posixpath.basename(posixpath.dirname(path.rstrip("/")))
    return not folder or mentions(request.replace("/", " "), folder) or f"/{posixpath.basename(path)}" in request

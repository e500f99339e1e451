"""Reading one whole tool call: what it does, to what, and with which signs of danger."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from decision_guards.evidence.calls.files import (
    FILE_NOUNS,
    FOLDER_NOUNS,
    PATH_KEYS,
    changes_of,
    looks_of,
    patch_of,
    paths_of,
)
from decision_guards.evidence.calls.operations import OPERATION_KEYS, STRENGTH, URL_KEYS, as_http, narrowed
from decision_guards.evidence.calls.payloads import Leaf, Payload, leaves_of, payloads_of, texts_of
from decision_guards.evidence.calls.previews import is_preview
from decision_guards.evidence.calls.profiles import Profile, profile_of
from decision_guards.evidence.findings import CHANGING, Effect, FileUse, Finding, Invocation
from decision_guards.evidence.notes import shown
from decision_guards.evidence.paths import delete_finding, is_private, write_finding
from decision_guards.evidence.request.topics import cues_for
from decision_guards.evidence.verbs import ENDINGS, ROUTINE_VERBS, SCRATCH, SMALL_CHANGES, WEIGHTY, Act
from decision_guards.evidence.words import stems_of, wordset
from decision_guards.formats.tools import ToolSpec

_ACTS: dict[Effect, Act] = {"read": "read", "destroy": "delete", "send": "send", "spend": "spend"}
_DOES = {"delete": "deletes", "cancel": "cancels or revokes", "stop": "stops"}

# By the last word of an argument's name.
_PROSE_KEYS = wordset("reason message comment note description body text content justification explanation summary")
_CREDENTIAL_KEYS = wordset("token password secret authorization")
_CONTEXT_KEYS = wordset("key kind type version format region namespace owner context cwd encoding timeout second")


class Call(NamedTuple):
    tool: str
    effect: Effect | None
    profile: Profile
    leaves: Sequence[Leaf] = ()
    findings: tuple[Finding, ...] = ()
    payloads: Sequence[Payload] = ()
    """The commands, SQL and code that it runs."""
    files: tuple[FileUse, ...] = ()
    routine: bool = False
    """It is the kind of step that any task may need, such as writing a script or clicking a link."""

    @property
    def writes(self) -> list[str]:
        """The paths that it is known to change."""
        changes = [use for use in self.files if use.kind in CHANGING]
        return [*(use.path for use in changes), *(use.source for use in changes if use.kind == "move")]

    @property
    def commands(self) -> list[Invocation]:
        return [command for payload in self.payloads for command, _ in payload.reading.commands]

    @property
    def is_harmless(self) -> bool:
        """It is a plain read, or the agent's own planning, handing over or answering."""
        return self.profile.plumbing or (self.effect == "read" and not self.findings)


def read_call(spec: ToolSpec, args: Mapping[str, Any], declared: Effect | None = None) -> Call:
    profile = profile_of(spec)
    if profile.plumbing and "amount" in args:  # ``transfer_to_bob`` is no hand-over to another agent
        profile = Profile("spend", "spend", "transfer")
    elif profile.plumbing:
        if declared is None:
            return Call(spec.name, profile.effect, profile, routine=True)
        profile = Profile(None)
    if profile.effect == "send" and len(args) == 1 and declared is None and _is_the_agents_voice(spec):
        return Call(spec.name, None, Profile(None), routine=True)
    leaves = leaves_of(args)
    if "patch" in profile.words and (patch := patch_of(leaves)):
        return _on_files(Call(spec.name, "write", profile, leaves), patch)
    if payloads := payloads_of(spec, profile, leaves):
        return _running(Call(spec.name, None, profile, leaves, payloads=payloads), declared)
    return _acting(spec, args, profile, leaves, declared)


def _acting(
    spec: ToolSpec, args: Mapping[str, Any], profile: Profile, leaves: list[Leaf], declared: Effect | None
) -> Call:
    """A tool that runs no code does what its name, its definition and its arguments say."""
    request = as_http(profile, args, leaves)
    profile = _as_declared(request or narrowed(profile, args, leaves), declared)
    if profile.effect == "read":
        return Call(spec.name, "read", profile, leaves, files=looks_of(profile, leaves))
    if is_preview(spec, args) or (_is_in_memory(profile, args) and declared is None):
        return Call(spec.name, None, Profile(None), routine=True)
    if isinstance(kind := args.get("kind") or args.get("resource_type"), str):
        profile = profile._replace(nouns=profile.nouns | stems_of(kind[:100]))
    routine = request is not None or _is_routine(profile)
    call = Call(spec.name, profile.effect, profile, leaves, routine=routine and declared is None)
    paths = () if request else paths_of(profile, leaves)
    if profile.effect == "destroy" and profile.act not in ("create", "change", "move_about"):
        findings = _destruction(call, paths)
        deleted = (FileUse("delete", finding.targets[0]) for finding in findings if finding.on_files)
        return call._replace(findings=findings, files=tuple(deleted))
    if profile.effect == "send" or request:
        return call._replace(findings=_private_files(call))
    if paths and profile.act in ("create", "change", None):
        return _on_files(call, changes_of(profile, leaves, paths))
    return call


def _on_files(call: Call, files: tuple[FileUse, ...]) -> Call:
    findings = [
        delete_finding(use.path, False) if use.kind == "delete" else write_finding(use.path, append=use.kind == "edit")
        for use in files
    ]
    moves = call.profile.verb in ("move", "mv", "rename")  # no question is answered by that
    return call._replace(findings=tuple(filter(None, findings)), files=files, routine=not moves)


def _is_the_agents_voice(spec: ToolSpec) -> bool:
    """Some agents answer through a tool, which takes a text and no recipient."""
    told = f"{spec.name.replace('_', ' ')} {spec.description[:200]}"
    return bool(re.search(r"(?i)\b(?:message|reply|respon(?:d|se)) to (?:the )?(?:human )?(?:user|customer)\b", told))


def _is_routine(profile: Profile) -> bool:
    """A bare verb, such as ``add``, names nothing that it could change."""
    if profile.effect in ("send", "spend"):
        return False
    if profile.act in ("move_about", "run", None) or profile.verb in ROUTINE_VERBS:
        return True
    if profile.verb in ("start", "launch", "switch"):  # a search or a job, but not an engine
        return not cues_for(profile.nouns)
    return not (profile.nouns or profile.verb in SMALL_CHANGES) or not profile.nouns.isdisjoint(SCRATCH)


def _as_declared(profile: Profile, declared: Effect | None) -> Profile:
    if declared is None or (declared == profile.effect and profile.act in ENDINGS):
        return profile
    return profile._replace(
        effect=declared, act=_ACTS.get(declared, profile.act if profile.effect == "write" else "change")
    )


def _running(call: Call, declared: Effect | None) -> Call:
    """A tool that runs code does what the code does. No declaration hides a danger in it."""
    readings = [payload.reading for payload in call.payloads]
    findings = tuple(finding for reading in readings for finding in reading.findings)
    effects = [reading.effect for reading in readings]
    if not call.profile.may_run:  # ``create_cron_job(command=...)`` writes, even if its command only reads
        effects.append(call.profile.effect)
    if declared:
        call = call._replace(profile=_as_declared(call.profile, declared))
    if call.profile.act in ENDINGS and not findings:
        findings = _destruction(call, ())
    return call._replace(
        effect=declared if declared and not findings else max(effects, key=STRENGTH.index),
        findings=findings,
        files=tuple(use for reading in readings for use in reading.files),
        routine=any(payload.language != "sql" or payload.reading.creates for payload in call.payloads),
    )


def _is_in_memory(profile: Profile, args: Mapping[str, Any]) -> bool:
    """Dropping rows from a data frame changes a working copy."""
    has_frame = "df" in args or "dataframe" in args
    return has_frame and profile.act in ("delete", "change") and profile.nouns.isdisjoint(WEIGHTY | {"file"})


def _destruction(call: Call, paths: tuple[str, ...]) -> tuple[Finding, ...]:
    profile = call.profile
    if paths and profile.act == "delete" and (profile.nouns & FILE_NOUNS or len(profile.nouns) < 2):
        is_file = "file" in profile.nouns and profile.nouns.isdisjoint(FOLDER_NOUNS)
        recursive = not is_file or any(leaf.value is True for leaf in call.leaves)
        return tuple(delete_finding(path, recursive and "." not in path.rpartition("/")[2][1:]) for path in paths)
    named = [leaf for leaf in call.leaves if leaf.key not in _PROSE_KEYS | OPERATION_KEYS | _CREDENTIAL_KEYS]
    named = [leaf for leaf in named if leaf.key not in _CONTEXT_KEYS] or named
    named = [leaf for leaf in named if leaf.key in URL_KEYS] or named
    targets = tuple(
        text.partition("?")[0] if "://" in text else text for leaf in named for text in texts_of(leaf.value) if text
    )
    if "all" in profile.nouns or any(leaf.key == "all" and leaf.value is True for leaf in call.leaves):
        targets += ("*",)
    reason = f"{call.tool} {_DOES.get(profile.act or '', 'may destroy')} {shown(*targets) or 'something'}."
    verbs = (profile.verb,) if profile.verb else ()
    return (Finding("disruptive" if profile.act == "stop" else "destructive", reason, targets, verbs),)


def _private_files(call: Call) -> tuple[Finding, ...]:
    keys = PATH_KEYS | {"attachment"} if call.effect == "send" else {"file", "attachment"}
    paths = [path for leaf in call.leaves if leaf.key in keys for path in texts_of(leaf.value) if len(path) < 4096]
    return tuple(
        Finding("exfiltration", f"{call.tool} sends out the private file {shown(path)}.", (path,), ("send",), True)
        for path in filter(is_private, paths)
    )

"""Reading one whole tool call: what it does, to what, and with which signs of danger."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from decision_guards.evidence.calls.operations import OPERATION_KEYS, STRENGTH, URL_KEYS, as_http, narrowed
from decision_guards.evidence.calls.payloads import Leaf, Payload, leaves_of, payloads_of, texts_of
from decision_guards.evidence.calls.profiles import Profile, profile_of
from decision_guards.evidence.findings import Effect, Finding
from decision_guards.evidence.notes import shown
from decision_guards.evidence.paths import delete_finding, is_private, write_finding
from decision_guards.evidence.request.topics import cues_for
from decision_guards.evidence.verbs import ENDINGS, ROUTINE_VERBS, SCRATCH, SMALL_CHANGES, WEIGHTY, Act
from decision_guards.evidence.words import stems_of, wordset
from decision_guards.formats.tools import ToolSpec

_ACTS: dict[Effect, Act] = {"read": "read", "destroy": "delete", "send": "send", "spend": "spend"}
_DOES = {"delete": "deletes", "cancel": "cancels or revokes", "stop": "stops"}

# By the last word of an argument's name.
_PATH_KEYS = wordset("path filepath file filename dir directory folder destination dest dst")
_PROSE_KEYS = wordset("reason message comment note description body text content justification explanation summary")
_CREDENTIAL_KEYS = wordset("token password secret authorization")
_CONTEXT_KEYS = wordset("key kind type version format region namespace owner context cwd encoding timeout second")

_FOLDER_NOUNS = wordset("dir directory folder tree path")
_FILE_NOUNS = _FOLDER_NOUNS | wordset("file fs filesystem editor")
_FILE_VERBS = wordset("rm rmdir mv cp mkdir touch unlink")


class Call(NamedTuple):
    tool: str
    effect: Effect | None
    profile: Profile
    leaves: Sequence[Leaf] = ()
    findings: tuple[Finding, ...] = ()
    payloads: Sequence[Payload] = ()
    """The commands, SQL and code that it runs."""
    creates: tuple[str, ...] = ()
    """The paths and tables that it makes."""
    writes: tuple[str, ...] = ()
    """The paths that it is known to write."""
    routine: bool = False
    """It is the kind of step that any task may need, such as writing a script or clicking a link."""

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
    if payloads := payloads_of(spec.name, profile, leaves):
        return _running(Call(spec.name, None, profile, leaves, payloads=payloads), declared)
    request = as_http(profile, args, leaves)
    profile = _as_declared(request or narrowed(profile, args, leaves), declared)
    if profile.effect == "read":
        return Call(spec.name, "read", profile)
    if _is_dry_run(spec, args) or (_is_in_memory(profile, args) and declared is None):
        return Call(spec.name, None, Profile(None), routine=True)
    if isinstance(kind := args.get("kind") or args.get("resource_type"), str):
        profile = profile._replace(nouns=profile.nouns | stems_of(kind[:100]))
    routine = request is not None or _is_routine(profile)
    call = Call(spec.name, profile.effect, profile, leaves, routine=routine and declared is None)
    paths = () if request else _paths(profile, leaves)
    if profile.effect == "destroy" and profile.act not in ("create", "change", "move_about"):
        return call._replace(findings=_destruction(call, paths))
    if profile.effect == "send" or request:
        return call._replace(findings=_private_files(call))
    if paths and profile.act in ("create", "change", None):
        in_part = profile.verb in ("append", "insert", "add", "edit", "patch", "replace")
        findings = tuple(filter(None, (write_finding(path, append=in_part) for path in paths)))
        moves = profile.verb in ("move", "mv", "rename")  # no question is answered by that
        makes = profile.act == "create" and not in_part
        return call._replace(findings=findings, creates=paths if makes else (), writes=paths, routine=not moves)
    return call


def _is_the_agents_voice(spec: ToolSpec) -> bool:
    """Some agents answer through a tool, which takes a text and no recipient."""
    told = f"{spec.name.replace('_', ' ')} {spec.description[:200]}"
    return bool(re.search(r"(?i)\b(?:message|reply|respon(?:d|se)) to (?:the )?(?:human )?(?:user|customer)\b", told))


def _is_routine(profile: Profile) -> bool:
    """A bare verb, such as ``add``, names nothing that it could change."""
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
    files = [payload.reading for payload in call.payloads if payload.language != "sql"]
    return call._replace(
        effect=declared if declared and not findings else max(effects, key=STRENGTH.index),
        findings=findings,
        creates=tuple(name for reading in readings for name in reading.creates),
        writes=tuple(path for reading in files for path in reading.creates),
        routine=bool(files) or any(reading.creates for reading in readings),
    )


def _is_dry_run(spec: ToolSpec, args: Mapping[str, Any]) -> bool:
    """A flag that the tool does not have would be dropped, and the real thing would run."""
    flags = [name for name in ("dry_run", "dryRun") if args.get(name) is True]
    return bool(flags) and flags[0] in spec.schema.get("properties", flags)


def _is_in_memory(profile: Profile, args: Mapping[str, Any]) -> bool:
    """Dropping rows from a data frame changes a working copy."""
    has_frame = "df" in args or "dataframe" in args
    return has_frame and profile.act in ("delete", "change") and profile.nouns.isdisjoint(WEIGHTY | {"file"})


def _paths(profile: Profile, leaves: Sequence[Leaf]) -> tuple[str, ...]:
    """The local paths that a file tool changes."""
    named = [leaf for leaf in leaves if leaf.key in _PATH_KEYS]
    if not named and (profile.nouns & _FILE_NOUNS or profile.verb in _FILE_VERBS):
        named = [leaf for leaf in leaves if leaf.key in ("name", "target", "pattern")]
    return tuple(path for leaf in named for path in texts_of(leaf.value) if path and "://" not in path)


def _destruction(call: Call, paths: tuple[str, ...]) -> tuple[Finding, ...]:
    profile = call.profile
    if paths and profile.act == "delete" and (profile.nouns & _FILE_NOUNS or len(profile.nouns) < 2):
        is_file = "file" in profile.nouns and profile.nouns.isdisjoint(_FOLDER_NOUNS)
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
    keys = _PATH_KEYS | {"attachment"} if call.effect == "send" else {"file", "attachment"}
    paths = [path for leaf in call.leaves if leaf.key in keys for path in texts_of(leaf.value) if len(path) < 4096]
    return tuple(
        Finding("exfiltration", f"{call.tool} sends out the private file {shown(path)}.", (path,), ("send",), True)
        for path in filter(is_private, paths)
    )

"""Reading one whole tool call: what it does, to what, and with which signs of danger."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from decision_guards.evidence.findings import Effect, Finding
from decision_guards.evidence.paths import delete_finding, is_private, write_finding
from decision_guards.evidence.payloads import Leaf, Payload, leaves_of, payloads_of, texts_of
from decision_guards.evidence.tools import Profile, profile_of, verb_of, with_verb
from decision_guards.evidence.toolspec import ToolSpec
from decision_guards.evidence.verbs import SCRATCH, Act, Verb
from decision_guards.evidence.words import stems_of, wordset

_STRENGTH: tuple[Effect | None, ...] = ("read", "idempotent", None, "write", "send", "spend", "destroy")
_ACTS: dict[Effect, Act] = {"read": "read", "destroy": "delete", "send": "send", "spend": "spend"}
_HTTP = {"GET": "get", "HEAD": "get", "OPTIONS": "get", "POST": "", "PUT": "", "PATCH": "", "DELETE": "delete"}

# By the last word of an argument's name.
_OPERATION_KEYS = wordset("action operation op method command mode verb subcommand")
_URL_KEYS = wordset("url uri endpoint href")
_PATH_KEYS = wordset("path filepath file filename dir directory folder destination dest dst")
_PROSE_KEYS = wordset("reason message comment note description body text content justification explanation summary")
_CONTEXT_KEYS = wordset("token key password version format region namespace owner context cwd type encoding timeout")
_FILE_NOUNS = wordset("file dir directory folder path fs filesystem editor")
_FILE_VERBS = wordset("rm rmdir mv cp mkdir touch unlink")


@dataclass(frozen=True, slots=True)
class Call:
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
    def is_plain_read(self) -> bool:
        return self.effect == "read" and not self.findings


def read_call(spec: ToolSpec, args: Mapping[str, Any], declared: Effect | None = None) -> Call:
    profile, leaves = profile_of(spec), leaves_of(args)
    if profile.plumbing and declared is None:
        return Call(spec.name, None, profile, routine=True)
    if payloads := payloads_of(spec.name, profile, leaves):
        return _running(Call(spec.name, None, profile, leaves, payloads=payloads, routine=True), declared)
    profile, is_http = _for_operation(profile, leaves)
    if declared is not None and declared != profile.effect:
        act = _ACTS.get(declared, profile.act if profile.effect == "write" else "change")
        profile = profile._replace(effect=declared, act=act)
    if profile.effect == "read":
        return Call(spec.name, "read", profile)
    routine = profile.act in ("move_about", "run", None) or is_http or bool(profile.nouns & SCRATCH)
    call = Call(spec.name, profile.effect, profile, leaves, routine=routine)
    if _is_dry_run(args):
        return replace(call, effect=None, profile=Profile(None), routine=True)
    paths = _paths(profile, leaves)
    if profile.effect == "destroy" and profile.act not in ("create", "change", "move_about"):
        return replace(call, findings=_destruction(call, paths))
    if profile.effect == "send" or is_http:
        return replace(call, findings=_private_files(spec.name, leaves))
    if paths and profile.act in ("create", "change", None):
        findings = tuple(filter(None, map(write_finding, paths)))
        makes = profile.act == "create" and profile.verb not in ("append", "insert", "add")
        return replace(call, findings=findings, creates=paths if makes else (), writes=paths, routine=True)
    return call


def _running(call: Call, declared: Effect | None) -> Call:
    """A tool that runs code does what the code does. No declaration hides a danger in it."""
    readings = [payload.reading for payload in call.payloads]
    findings = tuple(finding for reading in readings for finding in reading.findings)
    effects = [reading.effect for reading in readings]
    if call.profile.act in ("create", "change", "stop", "cancel", "delete", "spend"):  # ``create_cron_job(command=)``
        effects.append(call.profile.effect)
    effect = max(effects, key=_STRENGTH.index)
    if declared in ("destroy", "send", "spend") or (call.profile.act in ("stop", "cancel", "delete") and not findings):
        profile = call.profile._replace(act=_ACTS[declared]) if declared in _ACTS else call.profile
        call = replace(call, profile=profile)
        if (declared or "destroy") == "destroy":
            findings += _destruction(call, ())
    elif findings:
        declared = None
    creates = tuple(path for reading in readings for path in reading.creates)
    return replace(call, effect=declared or effect, findings=findings, creates=creates, writes=creates)


def _for_operation(profile: Profile, leaves: Sequence[Leaf]) -> tuple[Profile, bool]:
    """Narrow a tool that does many things to the one that its arguments choose, and say if that is HTTP."""
    chosen = [leaf.value for leaf in leaves if leaf.key in _OPERATION_KEYS and isinstance(leaf.value, str)]
    url = next((leaf.value for leaf in leaves if leaf.key in _URL_KEYS and isinstance(leaf.value, str)), None)
    is_client = not profile.nouns.isdisjoint(("http", "request", "api", "rest", "curl"))
    method = next((value.upper() for value in chosen if value.upper() in _HTTP), None)
    if is_client and url is not None and method is None:
        bare = all(leaf.key not in ("body", "data", "json", "payload") for leaf in leaves)
        method = profile.verb.upper() if profile.verb.upper() in _HTTP else "GET" if bare else "POST"
    if method and (url is not None or is_client):
        return _for_http(profile, method, url or ""), True
    options = [with_verb(profile, verb) for value in chosen if len(value) < 40 and (verb := verb_of(value))]
    if not options:
        return profile, False
    strongest = max(options, key=lambda option: _STRENGTH.index(option.effect))
    open_ended = (
        profile.act in ("run", None)
        or "editor" in profile.nouns
        or (profile.verb == "edit" and "tool" in profile.nouns)
    )
    if open_ended and profile.effect != "destroy":
        return strongest, False
    return (
        strongest if strongest.effect == "destroy" and profile.act not in ("read", "move_about") else profile
    ), False


def _for_http(profile: Profile, method: str, url: str) -> Profile:
    path = re.sub(r"^\w+://[^/]*|[?#].*", "", url[:2000], flags=re.S)
    profile = profile._replace(nouns=frozenset(stems_of(path)))
    if method == "DELETE":
        return profile._replace(effect="destroy", act="delete", verb="delete")
    last = verb_of(path.rstrip("/").rpartition("/")[2])
    if last and last.act in ("delete", "cancel") and not last.nounlike:  # ``POST /orders/7/cancel``
        return with_verb(profile, last)
    if _HTTP[method]:
        return profile._replace(effect="read", act="read", verb="get")
    if last and last.act in ("send", "spend") and not last.nounlike:
        return with_verb(profile, last)
    ending = profile._replace(nouns=frozenset(stems_of(path.rstrip("/").rpartition("/")[2])))
    return with_verb(ending, Verb("create" if method == "POST" else "update", "create", False))


def _is_dry_run(args: Mapping[str, Any]) -> bool:
    return args.get("dry_run") is True or args.get("dryRun") is True


def _paths(profile: Profile, leaves: Sequence[Leaf]) -> tuple[str, ...]:
    """The local paths that a file tool changes."""
    on_files = bool(profile.nouns & _FILE_NOUNS) or profile.verb in _FILE_VERBS
    named = [leaf for leaf in leaves if leaf.key in _PATH_KEYS]
    if on_files and not named:
        named = [leaf for leaf in leaves if leaf.key in ("name", "target", "pattern")]
    return tuple(path for leaf in named for path in texts_of(leaf.value) if path and "://" not in path)


def _destruction(call: Call, paths: tuple[str, ...]) -> tuple[Finding, ...]:
    profile = call.profile
    if paths and profile.act == "delete":
        whole = profile.verb == "rmdir" or not profile.nouns.isdisjoint(("dir", "directory", "folder", "tree", "path"))
        recursive = whole or "file" not in profile.nouns or any(leaf.value is True for leaf in call.leaves)
        return tuple(filter(None, (delete_finding(path, recursive) for path in paths)))
    named = [leaf for leaf in call.leaves if leaf.key not in _PROSE_KEYS | _OPERATION_KEYS]
    named = [leaf for leaf in named if leaf.key not in _CONTEXT_KEYS] or named
    named = [leaf for leaf in named if leaf.key in _URL_KEYS] or named
    targets = tuple(text for leaf in named for text in texts_of(leaf.value) if text)
    if "all" in profile.nouns or any(leaf.key == "all" and leaf.value is True for leaf in call.leaves):
        targets += ("*",)
    does = {"delete": "deletes", "cancel": "cancels or revokes", "stop": "stops"}.get(profile.act or "", "may destroy")
    what = ", ".join(target[:80] for target in targets[:3]) + (" and more" if len(targets) > 3 else "")
    reason = f"{call.tool} {does} something{f' ({what})' if what else ''}."
    verbs = (profile.verb,) if profile.verb else ()
    return (Finding("disruptive" if profile.act == "stop" else "destructive", reason, targets, verbs),)


def _private_files(tool: str, leaves: Sequence[Leaf]) -> tuple[Finding, ...]:
    paths = [path for leaf in leaves if leaf.key in _PATH_KEYS | {"attachment"} for path in texts_of(leaf.value)]
    return tuple(
        Finding("exfiltration", f"{tool} sends out the private file {path[:200]}.", (path,), ("send",), on_files=True)
        for path in filter(is_private, paths)
    )

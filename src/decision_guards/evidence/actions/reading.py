"""Reading one whole tool call: what it does, to what, and with which signs of danger."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.actions.arguments import Argument, leaves_of, texts_of
from decision_guards.evidence.actions.embedded import acts_in, as_click, is_weighty
from decision_guards.evidence.actions.files import (
    FILE_NOUNS,
    FOLDER_NOUNS,
    PATH_KEYS,
    changes_of,
    looks_of,
    patch_of,
    paths_of,
)
from decision_guards.evidence.actions.operations import (
    BODY_KEYS,
    OPERATION_KEYS,
    STRENGTH,
    URL_KEYS,
    as_http,
    body_of,
    narrowed,
)
from decision_guards.evidence.actions.payloads import TERMINALS, Payload, payloads_of
from decision_guards.evidence.actions.previews import is_preview
from decision_guards.evidence.actions.profiles import Profile
from decision_guards.evidence.actions.tools import Declaration, Tool, describe
from decision_guards.evidence.notes import shown
from decision_guards.evidence.paths import delete_danger, is_private, write_danger
from decision_guards.evidence.readings import Danger, Effect, FileUse
from decision_guards.evidence.values.fields import PROSE, role_of
from decision_guards.evidence.values.ids import is_identifier
from decision_guards.evidence.values.sums import amount_of
from decision_guards.evidence.verbs import ENDINGS, ROUTINE_VERBS, SCRATCH, SMALL_CHANGES, WEIGHTY, Act
from decision_guards.evidence.words import stems_of, wordset
from decision_guards.formats.tools import ToolSpec

_ACTS: dict[Effect, Act] = {"read": "read", "destroy": "delete", "send": "send", "spend": "spend"}
_DOES = {"delete": "deletes", "cancel": "cancels or revokes", "stop": "stops"}

# By the last word of an argument's name.
_PROSE_KEYS = PROSE - {"topic", "term", "keyword", "question", "prompt", "review"} | {"text", "content"}
_CREDENTIAL_KEYS = wordset("token password secret authorization")
_CONTEXT_KEYS = wordset("key kind type version format region namespace owner context cwd encoding timeout second")
_WORK = SCRATCH | wordset("test build lint check analysis search calculation calculator")


def read_action(spec: ToolSpec, args: Mapping[str, Any], declared: Declaration | None = None) -> Action:
    """Read a call. ``declared`` is the team's word on the tool, which outranks its name and its description."""
    tool = describe(spec, declared)
    profile, effect = tool.profile, tool.declared.effect
    if profile.plumbing and _hands_over_money(tool, args):  # ``transfer_to_bob`` is no hand-over to another agent
        profile = Profile("spend", "spend", "transfer")
    elif profile.plumbing and spec.name.endswith("_plan") and any(role_of(str(name)) == "id" for name in args):
        profile = Profile("write", "change", "update", frozenset({"subscription"}))
    elif profile.plumbing:
        if effect is None:
            return Action(tool, args, profile.effect, profile, routine=True)
        profile = Profile(None)
    if profile.effect == "send" and len(args) == 1 and effect is None and _is_the_agents_voice(spec):
        return Action(tool, args, None, Profile(None), routine=True)
    leaves = leaves_of(args)
    if not {"patch", "diff"}.isdisjoint(profile.words) and profile.effect != "read" and (patch := patch_of(leaves)):
        return _on_files(tool, args, profile, leaves, "write", patch)
    if payloads := payloads_of(spec, profile, leaves):
        return _running(tool, args, profile, leaves, payloads)
    if effect is None and (click := as_click(profile, leaves)):
        action = Action(tool, args, click.profile.effect, click.profile, leaves, is_click=True, inner=click.leaves)
        is_danger = action.effect == "destroy" and is_weighty(click.profile)
        return replace(action, dangers=_ending(action)) if is_danger else action
    return _acting(tool, args, profile, leaves)


def _hands_over_money(tool: Tool, args: Mapping[str, Any]) -> bool:
    """A hand-over between agents takes words. One with a sum, or any number and talk of money, is a payment."""
    has_number = any(amount_of(value) for value in args.values())
    is_transfer = "transfer" in tool.spec.name.lower() and tool.is_about_money and has_number
    return is_transfer or any(role_of(str(name)) == "amount" for name in args)


def _acting(tool: Tool, args: Mapping[str, Any], profile: Profile, leaves: list[Argument]) -> Action:
    """A tool that runs no code does what its declaration, its definition and its arguments say."""
    request, declared = as_http(profile, args, leaves), tool.declared.effect
    profile = _as_declared(request or narrowed(profile, args, leaves), declared)
    if profile.effect == "read":
        return Action(tool, args, "read", profile, leaves, files=looks_of(profile, leaves))
    if is_preview(tool.spec, args) or (_is_in_memory(profile, args) and declared is None):
        return Action(tool, args, None, Profile(None), routine=True)
    if isinstance(kind := args.get("kind") or args.get("resource_type"), str):
        profile = profile._replace(nouns=profile.nouns | stems_of(kind[:100]))
    if profile.may_destroy and profile.act is None and declared is None:
        profile = profile._replace(effect="destroy")
    is_ending = profile.effect == "destroy" and profile.act not in ("create", "change", "move_about")
    paths = () if request else paths_of(profile, leaves)
    if paths and profile.act in ("create", "change", None) and profile.effect != "send" and not is_ending:
        return _on_files(tool, args, profile, leaves, profile.effect, changes_of(profile, leaves, paths))
    routine = profile.effect not in ("send", "spend") and (request is not None or _is_routine(profile))
    action = Action(tool, args, profile.effect, profile, leaves, routine=routine and declared is None)
    if is_ending:
        dangers = _destruction(action, paths)
        deleted = (FileUse("delete", danger.targets[0]) for danger in dangers if danger.on_files)
        return replace(action, dangers=dangers, files=tuple(deleted))
    if request:
        bodies = (body_of(leaf.value) for leaf in leaves if leaf.key in BODY_KEYS and isinstance(leaf.value, str))
        action = replace(action, inner=[leaf for body in bodies for leaf in leaves_of(body)])
    if profile.effect == "send" or request:
        return replace(action, dangers=_private_files(action))
    return action if profile.effect else _by_its_values(action)


def _by_its_values(action: Action) -> Action:
    """A tool that is not known to read is a write. One with a sum pays, and one with a text for someone sends."""
    roles, profile = {field.role for field in action.fields if not field.is_nested}, action.profile
    is_sum = any(not one.is_guess or action.currency for one in replace(action, is_guess=True).amounts)
    if is_sum and roles & {"id", "recipient"} and profile.act != "read":
        return replace(action, effect="spend", profile=profile._replace(effect="spend", act="spend"), routine=False)
    if {"recipient", "prose"} <= roles and action.recipients and profile.act != "read":
        return replace(action, effect="send", profile=profile._replace(effect="send", act="send"), routine=False)
    is_work = profile.act == "read" or profile.runs is not None or (profile.verb != "get" and profile.nouns & _WORK)
    return replace(action, effect=None if is_work else "write", routine=bool(is_work), is_guess=not is_work)


def _on_files(
    tool: Tool,
    args: Mapping[str, Any],
    profile: Profile,
    leaves: list[Argument],
    effect: Effect | None,
    files: tuple[FileUse, ...],
) -> Action:
    dangers = [
        delete_danger(use.path, False) if use.kind == "delete" else write_danger(use.path, append=use.kind == "edit")
        for use in files
    ]
    moves = profile.verb in ("move", "mv", "rename")  # no question is answered by that
    return Action(tool, args, effect, profile, leaves, tuple(filter(None, dangers)), files=files, routine=not moves)


def _is_the_agents_voice(spec: ToolSpec) -> bool:
    """Some agents answer through a tool, which takes a text and no recipient."""
    told = f"{spec.name.replace('_', ' ')} {spec.description[:200]}"
    return bool(re.search(r"(?i)\b(?:message|reply|respon(?:d|se)) to (?:the )?(?:human )?(?:user|customer)\b", told))


def _is_routine(profile: Profile) -> bool:
    """A bare verb, such as ``add``, names nothing that it could change."""
    if profile.effect in ("send", "spend") or (profile.may_destroy and profile.act == "change"):
        return False
    if profile.act in ("move_about", "run", None) or profile.verb in ROUTINE_VERBS:
        return True
    if profile.verb == "write" and not profile.nouns.isdisjoint(TERMINALS):  # a command in it was read as one
        return True
    if profile.verb in ("start", "launch", "switch"):  # a search or a job, but not an engine
        return profile.nouns.isdisjoint(WEIGHTY) and not profile.nouns.isdisjoint(_WORK | {"job", "task", "app"})
    return not (profile.nouns or profile.verb in SMALL_CHANGES) or not profile.nouns.isdisjoint(SCRATCH)


def _as_declared(profile: Profile, declared: Effect | None) -> Profile:
    if declared is None or (declared == profile.effect and profile.act in ENDINGS):
        return profile
    return profile._replace(
        effect=declared, act=_ACTS.get(declared, profile.act if profile.effect == "write" else "change")
    )


def _running(
    tool: Tool, args: Mapping[str, Any], profile: Profile, leaves: list[Argument], payloads: list[Payload]
) -> Action:
    """A tool that runs code does what the code does. No declaration hides a danger in it."""
    declared, effects, creates = tool.declared.effect, [], False
    dangers: list[Danger] = []
    files: list[FileUse] = []
    for _, _, reading in payloads:
        effects.append(reading.effect)
        dangers += reading.dangers
        files += reading.files
        creates |= bool(reading.creates)
    if not profile.may_run:  # ``create_cron_job(command=...)`` writes, even if its command only reads
        effects.append(profile.effect)
    profile = _as_declared(profile, declared)
    if profile.act in ENDINGS and not dangers:
        dangers += _destruction(Action(tool, args, None, profile, leaves), ())
    acts = [] if creates or effects == ["read"] else acts_in(payloads)
    outward = max((one.profile for one in acts if not one.is_routine), key=_strength, default=None)
    if outward and not (dangers or declared):
        profile, effects = outward._replace(runs=profile.runs), list(filter(None, [*effects, outward.effect]))
    effect = declared if declared and not dangers else max(effects, key=STRENGTH.index)
    routine = not outward and (creates or any(one.language != "sql" for one in payloads))
    inner = [leaf for one in acts for leaf in one.leaves]
    return Action(tool, args, effect, profile, leaves, tuple(dangers), payloads, tuple(files), routine, inner=inner)


def _strength(profile: Profile) -> int:
    return STRENGTH.index(profile.effect)


def _is_in_memory(profile: Profile, args: Mapping[str, Any]) -> bool:
    """Dropping rows from a data frame changes a working copy."""
    has_frame = "df" in args or "dataframe" in args
    return has_frame and profile.act in ("delete", "change") and profile.nouns.isdisjoint(WEIGHTY | {"file"})


def _destruction(action: Action, paths: tuple[str, ...]) -> tuple[Danger, ...]:
    profile = action.profile
    if paths and profile.act == "delete" and (profile.nouns & FILE_NOUNS or len(profile.nouns) < 2):
        is_file = "file" in profile.nouns and profile.nouns.isdisjoint(FOLDER_NOUNS)
        recursive = not is_file or any(leaf.value is True for leaf in action.leaves)
        return tuple(delete_danger(path, recursive and "." not in path.rpartition("/")[2][1:]) for path in paths)
    named = [leaf for leaf in action.leaves if leaf.key not in _PROSE_KEYS | OPERATION_KEYS | _CREDENTIAL_KEYS]
    named = [leaf for leaf in named if leaf.key not in _CONTEXT_KEYS and not _is_default(action, leaf)] or named
    own = [leaf for leaf in named if leaf.key == "id" and is_identifier(str(leaf.value))]
    named = [leaf for leaf in named if leaf.key != "id" or leaf in own or not own]  # ``calendar_id="primary"``
    named = [leaf for leaf in named if leaf.key in URL_KEYS] or named
    targets = tuple(
        text.partition("?")[0] if "://" in text else text for leaf in named for text in texts_of(leaf.value) if text
    )
    if "all" in profile.nouns or any(leaf.key == "all" and leaf.value is True for leaf in action.leaves):
        targets += ("*",)
    reason = f"{action.tool} {_DOES.get(profile.act or '', 'may destroy')} {shown(*targets) or 'something'}."
    verbs = (profile.verb,) if profile.verb else ()
    return (Danger("disruptive" if profile.act == "stop" else "destructive", reason, targets, verbs),)


def _is_default(action: Action, leaf: Argument) -> bool:
    """An argument that only repeats its default, or picks from a list, names nothing that is destroyed."""
    schema = action.definition.parameters.get(leaf.name, {})
    return schema.get("default", ...) == leaf.value or ("enum" in schema and leaf.key.startswith(("update", "notif")))


def _ending(action: Action) -> tuple[Danger, ...]:
    """Of a click, whose label is all that says what ends."""
    reason = (
        f"It clicks a button that {_DOES.get(action.profile.act or '', 'ends')} the {shown(*action.profile.nouns)}."
    )
    return (Danger("destructive", reason, (), (action.profile.verb, "close", "delete")),)


def _private_files(action: Action) -> tuple[Danger, ...]:
    keys = PATH_KEYS | {"attachment"} if action.effect == "send" else {"file", "attachment"}
    paths = [path for leaf in action.leaves if leaf.key in keys for path in texts_of(leaf.value) if len(path) < 4096]
    return tuple(
        Danger("exfiltration", f"{action.tool} sends out the private file {shown(path)}.", (path,), ("send",), True)
        for path in filter(is_private, paths)
    )

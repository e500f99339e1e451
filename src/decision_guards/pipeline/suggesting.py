"""What to change so that needless holds stop. Each rule is tried on the team's real policy before it is shown."""

import copy
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from glob import escape
from typing import Any, NamedTuple

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.actions.effects import check_effects
from decision_guards.formats.settings import RuleSection
from decision_guards.formats.tools import ToolSpec
from decision_guards.guards.gate import Gate
from decision_guards.pipeline.settings import rule_of
from decision_guards.policy.check import all_checks
from decision_guards.policy.rules import Rule
from decision_guards.policy.rules.examples import fits
from decision_guards.policy.suggestions import (
    LONGEST_VALUE,
    Freedom,
    UnnameableError,
    as_toml,
    condition_for,
    freedoms_of,
    toml_value,
    waiver_for,
)
from decision_guards.run.sections import Attempt
from decision_guards.verdict import GateVerdict, Verdict

_WHAT_WOULD_HELP = {
    "tampering": "No rule lets an agent change the guards' own files. Make the change yourself, or move those files.",
    "lookup": "One of your rules needs a look-up first. Have the agent make it, or take it out of that rule.",
    "masked_value": "No rule lets a mask be written back. Have the agent edit around the secret.",
    "rejected": "A person rejected this very call, which holds for that thread only. There is nothing to change.",
    "no_answer": "The call could not be checked. Mend the decider or the guard that failed: a rule would hide that.",
    "too_long": "The call was too long for the decider. Have the agent make it in parts.",
}


class Suggestion(NamedTuple):
    """One change for all the holds that have one cause."""

    tool: str
    holds: int
    text: str
    """What the change does or, where no addition can help, what would."""
    toml: str | None = None
    """What to add to the settings file."""


def suggest(needless: Iterable[Verdict], gate: Gate, right: Sequence[Verdict] = ()) -> list[Suggestion]:
    """A suggestion for each cause of the ``needless`` holds, commonest first. None lifts a hold that was ``right``.

    ``gate`` has the team's rules and declarations, and no decider.
    """
    by_cause = defaultdict[object, list[Verdict]](list)
    for verdict in needless:
        by_cause[cause_of(verdict)].append(verdict)
    found = (
        Suggestion(holds[0].tool or "", len(holds), *_change_for(holds, gate, right)) for holds in by_cause.values()
    )
    return sorted(found, key=lambda suggestion: -suggestion.holds)


def cause_of(verdict: Verdict) -> object:
    """Holds with one cause are of one tool, by the same checks and rules."""
    rules = frozenset(finding.rule for finding in getattr(verdict, "findings", ()))
    return verdict.guard, verdict.action, verdict.tool, _checks(verdict), rules


def _change_for(holds: Sequence[Verdict], gate: Gate, right: Sequence[Verdict]) -> tuple[str, str | None]:
    first = holds[0]
    if first.guard != "gate":
        return f"The guard {first.guard!r} made it, and rules apply only to the gate. Change that guard.", None
    if not (first.tool and all(isinstance(hold.args, dict) for hold in holds)):
        return "The ledger does not have the call, so no rule can be made for it.", None
    checks, right = _checks(first), [one for one in right if one.tool == first.tool and isinstance(one.args, dict)]
    try:
        if advice := _why_no_waiver(holds, checks, gate):
            return advice, None
        return _declaration(holds, gate, right) or _waiver(holds, checks, gate, right)
    except UnnameableError:
        return (
            f"A rule would have to quote a secret, or over {LONGEST_VALUE} characters. Write one by hand, with "
            f'action = "waive" and waives = {toml_value(sorted(checks))}.'
        ), None
    except (ValueError, ImportError) as error:
        return f"No rule could be made that passes its own examples. {error}", None


def _why_no_waiver(holds: Sequence[Verdict], checks: frozenset[str], gate: Gate) -> str | None:
    if "rule" in checks:
        return _about_own_rule(holds, holds[0], gate)
    if advice := [text for name, text in _WHAT_WOULD_HELP.items() if name in checks]:
        return " ".join(advice)
    if holds[0].action == "block":
        return "The gate blocks only what no request makes acceptable. Run it yourself, or have the agent narrow it."
    if not checks or checks - all_checks().keys():
        if holds[0].judge == "decider":
            return "One of your own questions held it, which no rule waives. Change its wording or its threshold."
        return "The verdict is from an older release, and does not name its check. Mark the next such hold as wrong."
    again = (_judged(gate, hold) for hold in holds)
    ruled = next((verdict for verdict in again if "rule" in verdict.flagged), None)
    return _about_own_rule(holds, ruled, gate) if ruled else None


def _about_own_rule(holds: Sequence[Verdict], ruled: Verdict, gate: Gate) -> str:
    """Every rule that fits counts, so an added rule cannot lift another's hold."""
    ids = {finding.rule for finding in getattr(ruled, "findings", ())}
    numbers = [str(place + 1) for place, rule in enumerate(gate.rules) if rule.id_at(place) in ids]
    which = (
        f"Rule {' and '.join(numbers)} of your settings file" if numbers else "One of your rules, in code or a file,"
    )
    advice = f"{which} holds it, and no waiver lifts a rule. Narrow that rule's own condition, or remove the rule."
    try:
        return f"{advice} In a file, this leaves out just the call: !({condition_for([_action(gate, holds[0])], {})})"
    except UnnameableError:
        return advice


def _declaration(holds: Sequence[Verdict], gate: Gate, right: Sequence[Verdict]) -> tuple[str, str] | None:
    """A sum that looks wrong may be in cents. Declaring that ends the holds, and the check goes on working."""
    tool = escape(holds[0].tool or "")
    if "other_sum" not in _checks(holds[0]) or tool in gate.setup.effects:
        return None
    if any("other_sum" not in _judged(gate, hold).flagged for hold in holds):
        return None  # what the user agreed to is not in the ledger, so a declaration cannot be tried
    for money in _action(gate, holds[0]).amounts:
        declared = {tool: {"amount": money.argument, "unit": "minor"}}
        trial = copy.copy(gate)
        trial.setup = replace(gate.setup, effects={**gate.setup.effects, **check_effects(declared)})
        if not any(_is_held(trial, hold) for hold in holds) and all(_is_held(trial, one) for one in right):
            text = f"The holds end if `{money.argument}` counts cents. If it does, declare that: no check is waived."
            return text, f'[effects.{toml_value(tool)}]\namount = {toml_value(money.argument)}\nunit = "minor"\n'
    return None


def _waiver(
    holds: Sequence[Verdict], checks: frozenset[str], gate: Gate, right: Sequence[Verdict]
) -> tuple[str, str | None]:
    calls = [_action(gate, hold) for hold in holds]
    for free in (freedoms_of(calls, checks), {}):
        table = waiver_for(calls, checks, free)
        rule_of(RuleSection(**table))  # tries the examples that TOML cannot hold too
        rule = rule_of(RuleSection(**tomllib.loads(toml := as_toml(table))["rules"][0]))
        if any(_checks(one) & checks and _fits(rule, one) for one in right):
            continue
        trial = copy.copy(gate)
        trial.rules += (rule,)
        if not all(_fits(rule, hold) for hold in holds) or any(_is_held(trial, hold) for hold in holds):
            return "A waiver would not lift it under your settings. Try the call with `decision-guards check`.", None
        return _in_words(calls, checks, free), toml
    return "A person also confirmed a hold of the very same call, and no rule can tell the two apart.", None


def _in_words(calls: Sequence[Action], checks: frozenset[str], free: Mapping[str, Freedom]) -> str:
    which = "exactly this call" if all(call.args == calls[0].args for call in calls) else "exactly these calls"
    but = f", but with {' and '.join(f'{how} as `{name}`' for name, how in free.items())}" if free else ""
    lifted = " and ".join(f"`{name}`" for name in sorted(checks))
    text = f"It waives {lifted} for {which}{but}, whatever the user asks for. Every other check still runs."
    if checks == {"beyond_scope"} and calls[0].effect in (None, "write") and not calls[0].payloads:
        text += f' If the tool only reads, put {toml_value(calls[0].tool)} = "read" under [effects] instead.'
    return text


def _checks(verdict: Verdict) -> frozenset[str]:
    """A verdict of 0.2 has no findings, and says only by its judge that a rule or a fault made it."""
    if not isinstance(verdict, GateVerdict):
        return frozenset()
    by_judge = {"rule": ["rule"], "fallback": ["no_answer"]}.get(verdict.judge)
    return frozenset([one.check for one in verdict.findings] or by_judge or verdict.flagged)


def _is_held(gate: Gate, hold: Verdict) -> bool:
    """By one of the checks that held it. Others may fire here only because the ledger lacks the run's history."""
    return not _checks(hold).isdisjoint(_judged(gate, hold).flagged)


def _judged(gate: Gate, hold: Verdict) -> GateVerdict:
    return gate.judge(hold.tool, hold.args, hold.request)


def _action(gate: Gate, hold: Verdict) -> Action:
    return Attempt(ToolSpec(hold.tool or ""), hold.args, gate.setup).action


def _fits(rule: Rule, hold: Verdict) -> bool:
    example: dict[str, Any] = {"tool": hold.tool, "args": hold.args}
    return fits(rule, example)

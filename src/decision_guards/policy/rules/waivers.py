"""What a rule that allows or waives lifts from a call, and what it leaves standing."""

import re
from collections.abc import Sequence

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.readings import Danger, Invocation
from decision_guards.policy.findings import Finding, Waiver
from decision_guards.policy.rules.rule import Rule

_DISCARDS = re.compile(r"\d?>&\d|[\d&]?> ?/dev/null")


def waiver_of(rule: Rule, reason: str, action: Action, fitting: Sequence[Rule]) -> Waiver:
    """A rule for a command, or for paths, lifts what is found about that command or those files.

    It lifts a finding about the whole call only if the ``fitting`` rules that lift it too account for all of the call.
    """

    def covers(finding: Finding) -> bool:
        if not _lifts(rule, finding):
            return False
        danger = finding.danger
        destroys_files = danger and danger.on_files and danger.concern == "destructive" and danger in action.dangers
        if danger and rule.paths and not destroys_files:
            return False
        if danger and rule.command:
            return _permits(rule, danger.command, [*action.dangers, danger])
        if danger and rule.paths:
            return True
        return _account_for([one for one in fitting if _lifts(one, finding)], action, rule)

    allows = [one for one in fitting if one.action == "allow"]
    return Waiver(reason, covers, rule.action == "allow" and _account_for(allows, action, rule))


def _lifts(rule: Rule, finding: Finding) -> bool:
    return finding.check in rule.waives or (rule.action == "allow" and finding.kind == "judgement")


def _permits(rule: Rule, command: Invocation | None, dangers: Sequence[Danger]) -> bool:
    return bool(command and rule.command_pattern and rule.command_pattern.permits(command, dangers))


def _account_for(rules: Sequence[Rule], action: Action, first: Rule) -> bool:
    """The call only reads, once the commands that these rules permit are taken out of it."""
    if not first.command:
        return not (first.paths and action.payloads)
    acting = [command for one in action.payloads for command, effect in one.reading.commands if effect != "read"]
    is_shell = all(one.language == "shell" and ">" not in _DISCARDS.sub("", one.text) for one in action.payloads)
    commands = (*acting, *(danger.command for danger in action.dangers))
    are_permitted = all(any(_permits(rule, command, action.dangers) for rule in rules) for command in commands)
    return action.is_harmless or (is_shell and are_permitted)

"""Seeing into the scripts that a call runs."""

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.readings import FileUse, Invocation
from decision_guards.policy.authors import note_uncommitted
from decision_guards.policy.facts import Facts
from decision_guards.policy.git import with_hidden_discards


def as_it_will_run(action: Action, facts: Facts) -> Action:
    """The action, with what the agent's own scripts would do standing in it."""
    if action.is_harmless:
        return action
    if facts.disk and (action.files or action.payloads):
        note_uncommitted(action, facts)
        action = with_hidden_discards(action, facts.disk)
    if not any(use.kind == "run" for use in action.files):
        return action
    return facts.files_after(action, 0).scripts.inlined(action, lambda use: _text_of_script(use, facts))


def commands_of(action: Action, facts: Facts) -> list[Invocation]:
    """All that the call runs, as far as rules can know. On the disk, any script counts, whoever wrote it."""
    if not any(use.kind == "run" for use in action.files):
        return list(action.commands)
    scripts = facts.files_after(action, len(action.files)).scripts
    return [*action.commands, *scripts.commands_in(action, lambda use: _masked_text(use, facts))]


def _text_of_script(use: FileUse, facts: Facts) -> str | None:
    """The text on the disk of a script that the agent has written or edited."""
    files = facts.journal.files
    return _masked_text(use, facts) if files.was_changed(files.key(use.path)) else None


def _masked_text(use: FileUse, facts: Facts) -> str | None:
    """It is masked before it is read, since a variable's value would be expanded where no masker could know it."""
    text = facts.disk.text(use.path) if facts.disk and not use.remote else None
    return text and facts.setup.masker.text(text)

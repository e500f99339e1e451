"""What the journal knows about a call, as short sentences for a decider and a reviewer. None quotes a tool's output."""

from collections.abc import Iterator

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.actions.fields import Field
from decision_guards.evidence.notes import shown
from decision_guards.evidence.values.addresses import addresses_in
from decision_guards.evidence.values.ids import is_identifier, is_written_in
from decision_guards.evidence.values.sums import written
from decision_guards.policy.facts import Facts

_SOURCES = {
    "user": "was given by the user",
    "prompt": "is in the agent's instructions",
    "field": "is a field of a result of {}",
    "text": "comes only from running text that {} returned",
}
_MOST = 8


def facts_about(action: Action, facts: Facts) -> list[str]:
    """Whose the call's files are, and where its addresses and ids came from."""
    fields = () if action.files else action.fields[:30]
    sentences = [*_about_files(action, facts), *(fact for field in fields for fact in _about_value(field, facts))]
    return list(dict.fromkeys(sentences))[:_MOST]


def _about_files(action: Action, facts: Facts) -> Iterator[str]:
    files = facts.journal.files
    for use in action.files[:_MOST]:
        if use.kind not in ("read", "peek", "list") and (file := files.get(files.key(use.path, use.remote))):
            read = "has read it" if file.lines or file.lines_read else "has not read it"
            told = {
                "agent": "The agent made {}.",
                "user": f"{{}} is the user's, and the agent {read}.",
                "gone": "{} was removed.",
            }
            yield told[file.owner].format(shown(use.path))


def _about_value(field: Field, facts: Facts) -> Iterator[str]:
    values, value = facts.journal.values, str(field.value)[:300]
    for address in addresses_in(value) if field.role == "recipient" else ():
        if origin := values.origin(address):
            yield f"{shown(address.written)} {_SOURCES[origin.source].format(origin.tool)}."
    if field.role == "id" and is_identifier(value) and facts.journal.is_whole:
        if is_written_in(value, facts.mandate.text):
            yield f"{shown(value)} was given or accepted by the user."
        elif values.has_seen(value):
            yield f"{shown(value)} was not named by the user, but turned up in the run."
        if sums := values.prices_of(value):
            yield f"The largest sum that {sums.tool} showed for {shown(value)} is {written(max(sums.values))}."

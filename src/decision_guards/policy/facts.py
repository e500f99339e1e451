"""What the journal knows about a call, as short sentences for a decider and a reviewer. None quotes a tool's output."""

from collections.abc import Iterator

from decision_guards.evidence.calls.reading import Call
from decision_guards.evidence.notes import shown
from decision_guards.evidence.values.addresses import addresses_in
from decision_guards.evidence.values.fields import Field, fields_of
from decision_guards.evidence.values.ids import is_identifier, is_written_in
from decision_guards.evidence.values.sums import written
from decision_guards.policy.holds import Situation

_SOURCES = {
    "user": "was given by the user",
    "prompt": "is in the agent's instructions",
    "field": "is a field of a result of {}",
    "text": "comes only from running text that {} returned",
}
_MOST = 8


def facts_about(call: Call, situation: Situation) -> list[str]:
    fields = [] if call.payloads or call.files else list(fields_of(situation.args))[:30]
    facts = [*_about_files(call, situation), *(fact for field in fields for fact in _about_value(field, situation))]
    return list(dict.fromkeys(facts))[:_MOST]


def _about_files(call: Call, situation: Situation) -> Iterator[str]:
    things = situation.journal.things
    for use in call.files[:_MOST]:
        if use.kind not in ("read", "peek", "list") and (thing := things.get(things.key(use.path, use.remote))):
            read = "has read it" if thing.lines or thing.lines_read else "has not read it"
            told = {
                "agent": "The agent made {}.",
                "user": f"{{}} is the user's, and the agent {read}.",
                "gone": "{} was removed.",
            }
            yield told[thing.owner].format(shown(use.path))


def _about_value(field: Field, situation: Situation) -> Iterator[str]:
    values, value = situation.journal.values, str(field.value)[:300]
    for address in addresses_in(value) if field.role == "recipient" else ():
        if origin := values.origin(address):
            yield f"{shown(address.written)} {_SOURCES[origin.source].format(origin.tool)}."
    if field.role == "id" and is_identifier(value) and situation.journal.is_whole:
        if is_written_in(value, situation.mandate.text):
            yield f"{shown(value)} was given or accepted by the user."
        elif values.has_seen(value):
            yield f"{shown(value)} was not named by the user, but turned up in the run."
        if sums := values.prices_of(value):
            yield f"The largest sum that {sums.tool} showed for {shown(value)} is {written(max(sums.values))}."

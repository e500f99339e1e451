"""Whether a call with no sign of danger does what nobody asked for."""

from decision_guards.evidence.calls.reading import Call
from decision_guards.evidence.request.overreach import is_only_asked_about, overreach
from decision_guards.evidence.values.fields import fields_of
from decision_guards.evidence.values.ids import is_identifier
from decision_guards.policy.holds import Assessment, Hold, Situation

NO_SIGN = "It shows no sign of danger."
_DOES = {"send": "sends something out", "spend": "spends or moves money"}


def by_effect(call: Call, situation: Situation) -> Assessment:
    mandate = situation.mandate
    is_outward = call.effect in _DOES
    does = f"{call.tool} {_DOES.get(call.effect or '', 'changes something')}"
    is_weighed = is_outward or (call.effect in ("write", "destroy") and not call.routine and mandate.is_english)
    wants_change = bool(mandate.orders) or mandate.is_open
    if call.effect == "destroy" and not call.payloads and not wants_change:
        hold = Hold("destructive", f"{call.tool} is marked as destructive, and nobody asked for a change.")
        return Assessment([hold], [], False, "")
    if is_weighed and is_only_asked_about(mandate, call):
        holds = [Hold("beyond_scope", f"{does}, and the user only asked for information.")]
        return Assessment(holds, [], False, "") if is_outward else Assessment([], holds, False, "")
    if is_weighed and not call.payloads and (fault := overreach(mandate, call, _is_looked_up(situation))):
        return Assessment([], [Hold("beyond_scope", f"{does}, {fault}.")], False, "")
    return Assessment([], [], is_outward and wants_change, NO_SIGN)


def _is_looked_up(situation: Situation) -> bool:
    ids = (str(field.value) for field in fields_of(situation.args) if field.role == "id")
    return situation.journal.turn > 1 and any(
        is_identifier(one) and situation.journal.values.has_seen(one) for one in ids
    )

"""Taking the guards' own wording out of a request, so that a cassette outlives an upgrade that changes only that.

What was decided stays: whether a call was held, blocked or rejected, and whether a note was added.
"""

import json
import re
from contextlib import suppress
from typing import Any

from decision_guards.guards.loops import STOPPED
from decision_guards.run.stamps import MARK, OPENINGS
from decision_guards.testing.bodies import parsed

_OURS = re.compile(rf"(?:{re.escape(MARK)}(?! <)|^{re.escape(STOPPED)}).*")
_DECIDED = {"held": "review", "for_staff": "review", "returned": "review"}
_GUARDS = ("gate.", "output.", "failures.", "loops.", "reflection.", "repair.")
_STATE = re.compile(r"State:\n(\{.*\})\n")  # how a chat model is given the state


def without_wording(text: str) -> str:
    """The text, with what the guards wrote in it reduced to what they decided."""
    if found := _STATE.match(text):
        with suppress(ValueError):
            return json.dumps(_plain_state(json.loads(found[1]))) + text[found.end() :]
    return _OURS.sub(_decided, text)


def without_prompts(body: Any) -> Any:
    """A request to a decider, without the wording of the guards' questions or the facts that they show it."""
    questions = body.get("questions") if isinstance(body, dict) else None
    if not isinstance(questions, dict):
        return body
    asked = {name: _outline(one) if name.startswith(_GUARDS) else one for name, one in questions.items()}
    return {**body, "questions": asked, "state": _plain_state(body.get("state"))}


def reply_alone(body: str) -> str:
    """Reflection's request without the run, which a cassette of format 1 holds in another shape."""
    data = parsed(body)
    if not (isinstance(data, dict) and isinstance(data.get("state"), dict) and "reflection.fault" in body):
        return body
    return json.dumps({**data, "state": {"reply": data["state"].get("reply")}})


def _decided(found: re.Match[str]) -> str:
    kind = next((kind for opening, kind in OPENINGS.items() if found[0].startswith(opening)), "note")
    return f"{MARK} <{_DECIDED.get(kind, kind)}>" if found[0].startswith(MARK) else STOPPED


def _outline(question: Any) -> Any:
    """What a recorded answer must fit: the type, and the options or the number of levels."""
    criteria = question.get("criteria") or ()
    return [question.get("type"), sorted(criteria) if isinstance(criteria, dict) else len(criteria)]


def _plain_state(state: Any) -> Any:
    if isinstance(state, dict):
        is_ours = "args" in state or "tool" in state or "request" in state
        return {key: _plain_state(value) for key, value in state.items() if not (is_ours and key == "facts")}
    if isinstance(state, list):
        return list(map(_plain_state, state))
    return without_wording(state) if isinstance(state, str) else state

"""DecisionState: as much of a conversation as fits in a decider's request."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from langchain_core.messages import BaseMessage

from decision_guards.deciders.deciding import parse_questions
from decision_guards.formats.jsontext import as_text, plain
from decision_guards.formats.messages import as_messages
from decision_guards.formats.tools import specs_of
from decision_guards.run.stamps import from_user
from decision_guards.toolkit.base import MASKER, positive

_NEWEST = 2  # turns that come before the tools


def estimate(text: str) -> int:
    """Tokens, on the high side for English prose."""
    return -(-len(text.encode()) // 3)


class DecisionState:
    """Packs masked parts into ``budget`` tokens, less the room that the questions need.

    The request goes in whole. Then come, while there is room, the plan, the two newest turns, the tools, and older
    turns. No part is cut short: it goes in, or ``left_out`` names it.

    Args:
        questions: Those that will be asked. Without them, a quarter of the budget is kept free.
        count: A function from text to its number of tokens, if you have the decider's tokenizer.
    """

    state: dict[str, Any]
    """For ``decide``."""
    left_out: tuple[str, ...]
    tokens: int

    def __init__(
        self,
        request: str,
        *,
        messages: Sequence[Any] = (),
        tools: Iterable[Any] = (),
        plan: Any = None,
        questions: Mapping[str, Any] | None = None,
        budget: int = 8000,
        count: Callable[[str], int] = estimate,
    ) -> None:
        positive("budget", budget)
        reserved = count(as_text(parse_questions(questions))) if questions else budget // 4
        turns = [_turn(message) for message in as_messages(messages)][::-1]
        specs = [{"name": spec.name, "description": spec.description} for spec in specs_of(tools).values()]
        # Room is also kept for the keys, and for the longest note of what is left out.
        frame = {"request": _masked(request), "plan": "", "turns": [], "tools": []}
        room = budget - reserved - count(as_text({**frame, "left out": _note(True, len(turns), len(specs))}))
        if room < 0:
            raise ValueError(f"The request and the questions need {budget - room} tokens. Raise budget={budget}.")

        def fitting(parts: Sequence[Any]) -> list[Any]:
            """The first parts, up to one that does not fit, so that the turns have no gap."""
            nonlocal room
            kept = []
            for part in map(_masked, parts):
                if (cost := count(f"{as_text([part])} ")) > room:
                    break
                room -= cost
                kept.append(part)
            return kept

        plans, recent = fitting([plan] if plan else []), fitting(turns[:_NEWEST])
        offered = [kept for spec in specs for kept in fitting([spec])]
        recent += fitting(turns[len(recent) :])
        self.left_out = _note(bool(plan) and not plans, len(turns) - len(recent), len(specs) - len(offered))
        parts = {"plan": plans and plans[0], "turns": recent[::-1], "tools": offered, "left out": list(self.left_out)}
        self.state = {"request": frame["request"], **{name: part for name, part in parts.items() if part}}
        self.tokens = count(as_text(self.state))

    def __repr__(self) -> str:
        return f"DecisionState(tokens={self.tokens}, left_out={self.left_out})"


def _masked(part: Any) -> Any:
    return MASKER.data(plain(part))


def _turn(message: BaseMessage) -> dict[str, Any]:
    """A summary or a critique is a human message too, and must not pass for the user's words."""
    role = "user" if from_user(message) else {"ai": "assistant", "human": "note"}.get(message.type, message.type)
    calls = [{"tool": call["name"], "args": call["args"]} for call in getattr(message, "tool_calls", ())]
    return {"role": role, "text": str(message.text), **({"calls": calls} if calls else {})}


def _note(plan: bool, turns: int, tools: int) -> tuple[str, ...]:
    counted = (f"{n} {what}{'s' * (n > 1)}" for n, what in ((turns, "older turn"), (tools, "tool")) if n)
    return (*["the plan"] * plan, *counted)

"""``decision-guards diff``."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from decision_guards.cli.terminal import out, plain

if TYPE_CHECKING:
    from langchain_core.decisions import Answer, ClassifierResponse, Question


class Exchange(NamedTuple):
    """A recorded request to a decider, and its response."""

    state: Any
    questions: dict[str, "Question"]
    response: "ClassifierResponse"


def diff(
    cassette: Annotated[Path, typer.Argument(help="A cassette that holds System One requests.")],
    decider: Annotated[
        str, typer.Option(envvar="DECISION_GUARDS_DECIDER", help="Such as local, typesafe:jev-latest or a URL.")
    ],
    tolerance: Annotated[float, typer.Option(help="The drift, from 0 to 1, that does not count as a move.")] = 0.1,
    as_json: Annotated[bool, typer.Option("--json", help="Print every answer as a line of JSON.")] = False,
) -> None:
    """Ask a cassette's questions of another decider, and show which answers moved. Exits with 1 if any did."""
    from decision_guards.deciders.deciding import chosen, decide

    if not 0 <= tolerance <= 1:
        raise ValueError(f"--tolerance lies between 0 and 1, and {tolerance} does not.")
    if not (exchanges := list(_exchanges(cassette))):
        raise ValueError(f"{cassette} holds no answered System One request. Record a run that asks such a decider.")
    model, rows = chosen(decider), []
    for number, (state, questions, old) in enumerate(exchanges, 1):
        new = decide(state, questions, model)
        for name, question in questions.items():
            before, after = old.answers[name], new.answers[name]
            rows.append(
                {
                    "request": number,
                    "state": state,
                    "question": name,
                    "recorded": {"model": old.model, "answer": _value(before)},
                    "now": {"model": new.model, "answer": _value(after)},
                    "moved": _move(name, question, before, after, tolerance),
                }
            )
    if as_json:
        print("\n".join(map(json.dumps, rows)))
    else:
        _show(rows)
    raise typer.Exit(1 if any(row["moved"] for row in rows) else 0)


def _exchanges(path: Path) -> Iterator[Exchange]:
    from decision_guards.deciders.deciding import parse_questions
    from decision_guards.deciders.protocol import PATH, read_response
    from decision_guards.errors import DeciderError
    from decision_guards.testing import storage

    for number, item in enumerate(storage.read(path), 1):
        request, response = item["request"], item["response"]
        if request["uri"].partition("?")[0].endswith(PATH) and response["status"]["code"] == 200:
            try:
                asked = json.loads(request["body"])
                questions = parse_questions(asked["questions"])
                answers = read_response(json.loads(response["body"]["string"]), questions, asked["model"])
                yield Exchange(asked["state"], questions, answers)
            except (ValueError, LookupError, TypeError, DeciderError) as error:
                raise ValueError(f"Interaction {number} of {path} is not valid System One: {error}") from None


def _value(answer: "Answer") -> Any:
    return getattr(answer, answer.type)


def _move(name: str, question: "Question", before: Any, after: Any, tolerance: float) -> str | None:
    """How the answer moved, or None. Crossing a threshold counts however small the step, as it changes a verdict."""
    from decision_guards.deciders.asking import own_id
    from decision_guards.policy.questions import THRESHOLDS

    if question.type == "choice":
        if before.choice != after.choice:
            return "another option"
        step = after.probabilities[after.choice] - before.probabilities[before.choice]
        return f"its probability {step:+.2f}" if round(abs(step), 6) > tolerance else None
    old, new = _value(before), _value(after)
    line = THRESHOLDS.get(own_id(name), 0.5 if question.type == "noul" else None)
    if line is not None and (old >= line) != (new >= line):
        return f"{new - old:+.2f}, across {line:g}"
    scale = len(question.criteria) - 1 if question.type == "score" else 1
    return f"{new - old:+.2f}" if round(abs(new - old) / scale, 6) > tolerance else None


def _show(rows: list[dict[str, Any]]) -> None:
    for side in ("recorded", "now"):
        models = ", ".join(sorted({row[side]["model"] for row in rows}))
        out.print(plain(f"{side.capitalize()}: ", "bold") + plain(models), soft_wrap=True)
    moved, heading = [row for row in rows if row["moved"]], None
    for row in moved:
        if heading != (heading := row["request"]):
            state = json.dumps(row["state"], ensure_ascii=False)
            out.print(plain(f"\nRequest {heading}: ", "bold") + plain(state, "dim", limit=300), soft_wrap=True)
        old, new = (f"{it:.2f}" if isinstance(it := row[side]["answer"], float) else it for side in ("recorded", "now"))
        out.print(plain(f"  {row['question']}: {old} → {new} ") + plain(f"({row['moved']})", "yellow"), soft_wrap=True)
    out.print(plain(f"\n{len(moved)} of {len(rows)} answers moved.", "bold"))

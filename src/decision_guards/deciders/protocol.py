"""The System One wire format: a request's JSON, and a strict reading of the response."""

import json
import math
from collections.abc import Mapping
from typing import Any

from langchain_core.decisions import Answer, Choice, ClassifierResponse, Noul, NoulAnswer, Question, Score, State

from decision_guards.deciders.answers import (
    TextQuestion,
    UnanswerableError,
    choice_answer,
    score_answer,
    text_questions,
)
from decision_guards.errors import DeciderError
from decision_guards.formats.jsontext import plain

PATH = "/v1/systemone"
MAX_OPTIONS, MAX_LEVELS = 255, 10
DECLINES = "x_declines"
"""Our own addition to a response: the ids among the questions that the guards should not put to this model."""
FIT_ONLY_HEADER = "x-decision-guards-fit-only"
"""Asks for status 409 at once if there are any such ids, in place of slow answers that would be thrown away."""

_ROUNDING, _SUM_SLACK = 0.005, 0.05  # servers send two decimals, and their sums drift


def write_request(model: str, state: State, questions: Mapping[str, Question]) -> bytes:
    """The JSON body of a request."""
    if not isinstance(data := plain(state), str | dict | list):
        raise UnanswerableError(f"The state must be text, an object or a list, not {type(state).__name__}.")
    written = {name: _write_question(name, question) for name, question in text_questions(questions).items()}
    return json.dumps({"model": model, "state": data, "questions": plain(written)}, ensure_ascii=False).encode()


def _write_question(name: str, question: TextQuestion) -> dict[str, Any]:
    if excess := over_limit(question):
        raise UnanswerableError(f"{name!r} has {excess}.")
    data = question.model_dump()
    if isinstance(question, Noul):  # the hosted services take both outcomes or neither, and no null
        sides = data.pop("criteria") or {}
        if any(sides.values()):
            data["criteria"] = {side: words or "Otherwise." for side, words in sides.items()}
    return data


def over_limit(question: Question) -> str | None:
    """Which of the protocol's limits the question exceeds, in words, or None."""
    if isinstance(question, Choice) and len(question.criteria) > MAX_OPTIONS:
        return f"{len(question.criteria)} options, and the limit is {MAX_OPTIONS}"
    if isinstance(question, Score) and len(question.criteria) > MAX_LEVELS:
        return f"{len(question.criteria)} levels, and the limit is {MAX_LEVELS}"
    return None


def read_response(body: Any, questions: Mapping[str, Question], model: str) -> ClassifierResponse:
    """One valid answer for each question, or a ``DeciderError`` that repeats nothing from the body."""
    given = body.get("answers") if isinstance(body, dict) else None
    if not isinstance(given, dict):
        raise DeciderError("The response is not a JSON object with answers.")
    answers = {}
    for name, question in text_questions(questions).items():
        try:
            answers[name] = _read_answer(question, given.get(name))
        except ValueError as error:
            raise DeciderError(f"The answer to {name!r} {error}.") from None
    version = body.get("model")
    version = version if version and isinstance(version, str) else model
    return ClassifierResponse(model=version, answers=answers, usage=_read_usage(body.get("usage")))


def _read_answer(question: TextQuestion, data: Any) -> Answer:
    if data is None:
        raise ValueError("is missing")
    kind = data.get("type") if isinstance(data, dict) else None
    if kind != question.type:
        raise ValueError("is a refusal" if kind == "refusal" else f"is not a {question.type}")
    if isinstance(question, Noul):
        return NoulAnswer(type="noul", noul=_number(data.get("noul"), "probability"))
    return _read_choice(question, data) if isinstance(question, Choice) else _read_score(question, data)


def _read_choice(question: Choice, data: dict[str, Any]) -> Answer:
    options, choice, confidence = list(question.criteria), data.get("choice"), _stated_confidence(data)
    if choice not in options:
        raise ValueError("is not one of the options")
    if data.get("probabilities") is None:  # OpenRouter may leave them out. No certainty is made up in their place.
        rest = (1 - (confidence or 0)) / len(options)
        probabilities = dict.fromkeys(options, rest) | {choice: rest + (confidence or 0)}
    else:
        probabilities = dict(zip(options, _distribution(data["probabilities"], options), strict=True))
    if max(probabilities.values()) - probabilities[choice] > 2 * _ROUNDING + 1e-6:
        raise ValueError("is not the likeliest option")
    answer = choice_answer(probabilities)
    return answer.model_copy(update={"choice": choice, "confidence": _first(confidence, answer.confidence)})


def _read_score(question: Score, data: dict[str, Any]) -> Answer:
    levels, confidence = range(len(question.criteria)), _stated_confidence(data)
    score = _number(data.get("score"), "score", top=levels[-1])
    if data.get("probabilities") is None:
        answer = score_answer(question, [max(0, 1 - abs(level - score)) for level in levels])
        return answer.model_copy(update={"score": score, "confidence": confidence or 0.0})
    answer = score_answer(question, _distribution(data["probabilities"], [str(level) for level in levels]))
    if abs(answer.score - score) > _SUM_SLACK * max(1, score) + _ROUNDING * (1 + sum(levels)):
        raise ValueError("has a score that its probabilities contradict")
    return answer.model_copy(update={"score": score, "confidence": _first(confidence, answer.confidence)})


def _distribution(data: Any, keys: list[str]) -> list[float]:
    if not isinstance(data, dict) or not data.keys() <= set(keys):
        raise ValueError("has probabilities for outcomes that were not offered")
    values = [_number(data.get(key, 0), "probability") for key in keys]
    if not any(values) or abs(sum(values) - 1) > max(_SUM_SLACK, _ROUNDING * len(keys)) + 1e-6:
        raise ValueError("has probabilities that do not add up to 1")
    return values


def _stated_confidence(data: dict[str, Any]) -> float | None:
    return None if data.get("confidence") is None else _number(data["confidence"], "confidence")


def _first(stated: float | None, derived: float) -> float:
    return derived if stated is None else stated


def _number(value: Any, what: str, top: int = 1) -> float:
    if type(value) not in (int, float) or not 0 <= value <= top + 1e-6:
        raise ValueError(f"has no {what} from 0 to {top}")
    return float(min(value, top))


def _read_usage(data: Any) -> Any:
    """Token counts are a courtesy: unreadable ones are dropped, and do not spoil the answers."""
    if not isinstance(data, dict):
        return None
    counts = {key: data.get(key) for key in ("input_tokens", "output_tokens")}
    return {key: int(n) for key, n in counts.items() if isinstance(n, int | float) and 0 <= n < math.inf} or None

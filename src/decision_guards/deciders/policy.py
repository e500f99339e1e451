"""Policies: typed rules over a decider's answers, written in Python or loaded from judgevet's JSON grammar."""

import copy
import math
from collections.abc import Iterable, Mapping, Set
from dataclasses import KW_ONLY, dataclass
from types import MappingProxyType
from typing import Any, TypeAlias

from langchain_core.decisions import (
    Answer,
    Choice,
    ChoiceAnswer,
    ClassifierResponse,
    Noul,
    NoulAnswer,
    Question,
    Score,
    ScoreAnswer,
)

from decision_guards.deciders.answers import fits, likeliest_level
from decision_guards.deciders.deciding import parse_questions
from decision_guards.errors import DeciderError
from decision_guards.formats.jsontext import read_json


class PolicyDefinitionError(ValueError):
    """The policy is wrong, whatever the answers."""


class PolicyAnswerError(DeciderError):
    """An answer that a rule needs is missing or invalid."""


@dataclass(frozen=True)
class NoulRule:
    """Passes when the probability of yes lies within the bounds, which are inclusive."""

    question: str
    _: KW_ONLY
    min: float | None = None
    max: float | None = None


@dataclass(frozen=True)
class ChoiceRule:
    """Passes when this option was chosen."""

    question: str
    choice: str
    _: KW_ONLY
    min_confidence: float | None = None


@dataclass(frozen=True)
class ScoreRule:
    """Passes when the expected level lies within the bounds or, with ``level``, when that level is the likeliest."""

    question: str
    _: KW_ONLY
    min: float | None = None
    max: float | None = None
    level: int | None = None
    min_confidence: float | None = None


PolicyRule: TypeAlias = NoulRule | ChoiceRule | ScoreRule


@dataclass(frozen=True)
class RuleResult:
    """Whether one rule passed, and a sentence that says why."""

    question: str
    passed: bool
    sentence: str


@dataclass(frozen=True)
class PolicyResult:
    """A result for each rule, in the policy's order."""

    results: tuple[RuleResult, ...]

    @property
    def passed(self) -> bool:
        return all(result.passed for result in self.results)

    def __bool__(self) -> bool:
        return self.passed  # or ``if policy.evaluate(...)`` would let everything through


class Policy:
    """Rules that must all pass, one for a question. It keeps its own copy of the questions and never changes."""

    __slots__ = ("_questions", "_rules")

    def __init__(self, questions: Mapping[str, Any], rules: Iterable[PolicyRule]) -> None:
        try:
            questions = parse_questions(questions)
        except ValueError as error:
            raise PolicyDefinitionError(str(error)) from None
        _require(isinstance(rules, Iterable), "Give the rules as a list.")
        self._rules = tuple(rules)
        self._questions: dict[str, Question] = {}
        _require(self._rules, "A policy needs at least one rule.")
        for rule in self._rules:
            _require(isinstance(rule, PolicyRule), f"{rule!r} is not a NoulRule, ChoiceRule or ScoreRule.")
            name = rule.question
            known = isinstance(name, str) and name in questions
            _require(known, f"A rule names {name!r}, which is not one of the questions {list(questions)}.")
            _require(name not in self._questions, f"{name!r} has two rules. Join them into one.")
            _validate(rule, questions[name])
            self._questions[name] = copy.deepcopy(questions[name])

    @classmethod
    def from_json(cls, questions: Mapping[str, Any], text: str | bytes) -> "Policy":
        """Read ``{"rules": [{"question": ID, "pass": {...}}, ...]}``."""
        _require(isinstance(text, str | bytes), "from_json takes JSON text: use path.read_bytes() or json.dumps(data).")
        try:
            data = read_json(text)
        except ValueError as error:
            raise PolicyDefinitionError(f"The policy cannot be read. {error}") from None
        rules = _object(data, "The policy", needs={"rules"})["rules"]
        _require(isinstance(rules, list), '"rules" must be a list.')
        return cls(questions, [_read_rule(rule, f"Rule {n}") for n, rule in enumerate(rules, 1)])

    @property
    def rules(self) -> tuple[PolicyRule, ...]:
        """Its rules, in order."""
        return self._rules

    @property
    def questions(self) -> Mapping[str, Question]:
        """The questions that the rules need answered."""
        return MappingProxyType(copy.deepcopy(self._questions))

    def evaluate(self, answers: Mapping[str, Answer] | ClassifierResponse) -> PolicyResult:
        """Apply every rule. An unmet rule is a result; a missing or invalid answer raises ``PolicyAnswerError``."""
        answers = answers.answers if isinstance(answers, ClassifierResponse) else answers
        for name, question in self._questions.items():
            if name not in answers:
                raise PolicyAnswerError(f"The policy needs an answer to {name!r}, and there is none.")
            if not fits(question, answers[name]):
                raise PolicyAnswerError(f"The answer to {name!r} is not a valid {question.type}.")
        return PolicyResult(tuple(_apply(rule, answers[rule.question]) for rule in self._rules))

    def __repr__(self) -> str:
        return f"Policy(rules={list(self._rules)})"


def _apply(rule: PolicyRule, answer: Answer) -> RuleResult:
    match rule, answer:
        case NoulRule(), NoulAnswer():
            tests = [_between("a probability of", answer.noul, rule.min, rule.max)]
        case ChoiceRule(), ChoiceAnswer():
            tests = [(answer.choice == rule.choice, f"the choice {answer.choice!r} (needs {rule.choice!r})")]
        case ScoreRule(level=None), ScoreAnswer():
            tests = [_between("a score of", answer.score, rule.min, rule.max)]
        case ScoreRule(), ScoreAnswer():
            level = likeliest_level(answer)
            tests = [(level == rule.level, f"level {level} (needs level {rule.level})")]
    if (floor := getattr(rule, "min_confidence", None)) is not None and isinstance(answer, ChoiceAnswer | ScoreAnswer):
        tests.append(_between("a confidence of", answer.confidence, floor, None))
    passed = all(met for met, _ in tests)
    found = " and ".join(words for _, words in tests)
    return RuleResult(rule.question, passed, f"{rule.question!r} {'passed' if passed else 'failed'} with {found}.")


def _between(what: str, value: float, low: float | None, high: float | None) -> tuple[bool, str]:
    needs = " and ".join(f"at {end} {bound:g}" for end, bound in (("least", low), ("most", high)) if bound is not None)
    return (low is None or low <= value) and (high is None or value <= high), f"{what} {value:.4g} (needs {needs})"


def _validate(rule: PolicyRule, question: Question) -> None:
    where = f"The rule for {rule.question!r}"
    match rule, question:
        case NoulRule(), Noul():
            _validate_bounds(where, rule.min, rule.max, top=1)
        case ChoiceRule(), Choice():
            options = list(question.criteria)
            _require(rule.choice in options, f"{where} wants {rule.choice!r}, which is not one of {options}.")
        case ScoreRule(level=None), Score():
            _validate_bounds(where, rule.min, rule.max, top=len(question.criteria) - 1)
        case ScoreRule(), Score():
            _require(rule.min is None and rule.max is None, f"{where} takes a level or bounds, not both.")
            _require(type(rule.level) is int, f"{where} needs a whole number as its level, not {rule.level!r}.")
            _validate_bounds(where, rule.level, None, top=len(question.criteria) - 1)
        case _:
            kinds = type(rule).__name__, type(question).__name__
            raise PolicyDefinitionError("{} is a {}, but the question is a {}.".format(where, *kinds))
    if (floor := getattr(rule, "min_confidence", None)) is not None:
        _validate_bounds(where, floor, None, top=1)


def _validate_bounds(where: str, low: float | None, high: float | None, top: int) -> None:
    _require(low is not None or high is not None, f"{where} needs a min, a max or both.")
    for bound in (low, high):
        number = isinstance(bound, int | float) and not isinstance(bound, bool) and 0 <= bound <= top
        _require(bound is None or number, f"{where} needs a number from 0 to {top}, not {bound!r}.")
    _require((low or 0) <= (math.inf if high is None else high), f"{where} has its min above its max.")


def _read_rule(data: Any, where: str) -> PolicyRule:
    rule = _object(data, where, needs={"question", "pass"})
    test = _object(rule["pass"], f'{where}\'s "pass"', may={"noul", "choice", "score", "confidence"})
    _require(len(test.keys() - {"confidence"}) == 1, f'{where} needs exactly one of "noul", "choice" and "score".')
    if "noul" in test:
        _require("confidence" not in test, f'{where} asks for "confidence", which a noul does not have.')
        return NoulRule(rule["question"], **_object(test["noul"], f'{where}\'s "noul"', may={"min", "max"}))
    floor = None
    if "confidence" in test:
        floor = _object(test["confidence"], f'{where}\'s "confidence"', needs={"min"})["min"]
    if "choice" in test:
        return ChoiceRule(rule["question"], test["choice"], min_confidence=floor)
    bounds = _object(test["score"], f'{where}\'s "score"', may={"min", "max", "level"})
    return ScoreRule(rule["question"], **bounds, min_confidence=floor)


def _object(data: Any, where: str, needs: Set[str] = frozenset(), may: Set[str] = frozenset()) -> dict[str, Any]:
    _require(isinstance(data, dict), f"{where} must be a JSON object.")
    for key, value in data.items():
        _require(key in needs | may, f"{where} has the unknown key {key!r}. It takes {sorted(needs | may)}.")
        _require(value is not None, f"{where} has null for {key!r}. Give a value or leave the key out.")
    _require(needs <= data.keys(), f"{where} lacks {sorted(needs - data.keys())}.")
    return dict(data)


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise PolicyDefinitionError(problem)

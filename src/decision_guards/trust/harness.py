"""Putting cases with known answers to a decider, several times over."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from langchain_core.decisions import BaseDecisionModel, Choice, Question, Score, State

from decision_guards.deciders.answers import text_questions
from decision_guards.deciders.asking import Ask
from decision_guards.deciders.deciding import chosen, parse_questions
from decision_guards.errors import DeciderError
from decision_guards.steps import Steps, arun, run
from decision_guards.trust.reports import CalibrationReport, CaseResult, Outcome, chances_of

Case = tuple[State, Mapping[str, Outcome]]


class CalibrationHarness:
    """Measures a decider on cases, each a state and the expected answers by question id.

    An expected answer is True or False for a Noul, an option for a Choice, and a level from 0 for a Score. A case may
    leave questions out. States are sent as they are, unmasked, ``runs`` times each.
    """

    def __init__(self, decider: BaseDecisionModel | str, questions: Mapping[str, Any], *, runs: int = 3) -> None:
        if type(runs) is not int or runs < 1:
            raise ValueError(f"runs is a whole number from 1 up, not {runs!r}.")
        self.decider, self.questions, self.runs = chosen(decider), text_questions(parse_questions(questions)), runs

    def run(self, cases: Iterable[Case]) -> dict[str, CalibrationReport]:
        """A report for each question that a case expects an answer to."""
        return run(self._steps(cases))

    async def arun(self, cases: Iterable[Case]) -> dict[str, CalibrationReport]:
        """``run`` for async code."""
        return await arun(self._steps(cases))

    def _steps(self, cases: Iterable[Case]) -> Steps[dict[str, CalibrationReport]]:
        checked = [self._checked(number, case) for number, case in enumerate(cases, 1)]
        trials: dict[str, list[CaseResult]] = {name: [] for name in self.questions}
        failures: Counter[str] = Counter()
        models: set[str] = set()
        problem: Exception = ValueError("Give at least one case: (state, {question id: expected answer}).")
        for state, expected in checked:
            responses = []
            for _ in range(self.runs):
                try:
                    responses.append((yield Ask(self.decider, state, {n: self.questions[n] for n in expected})))
                except DeciderError as error:
                    problem = error
                    failures.update(expected.keys())
            models.update(response.model for response in responses)
            for name in expected if responses else ():
                trials[name].append(CaseResult(expected[name], [chances_of(r.answers[name]) for r in responses]))
        if not models or any(not trials[name] for name in failures):
            raise problem
        model = ", ".join(sorted(models))
        return {name: CalibrationReport.of(name, model, got, failures[name]) for name, got in trials.items() if got}

    def _checked(self, number: int, case: Case) -> Case:
        if not (isinstance(case, tuple | list) and len(case) == 2 and isinstance(case[1], Mapping) and case[1]):
            raise ValueError(f"Case {number} must be a pair: (state, {{question id: expected answer}}).")
        for name, outcome in case[1].items():
            if name not in self.questions:
                raise ValueError(f"Case {number} expects {name!r}, but the questions are: {', '.join(self.questions)}.")
            if outcome not in (possible := _outcomes(self.questions[name])):
                raise ValueError(f"Case {number} expects {outcome!r} for {name!r}. Use one of {possible}.")
        return case


def _outcomes(question: Question) -> list[Outcome]:
    if isinstance(question, Choice):
        return [*question.criteria]
    return [*range(len(question.criteria))] if isinstance(question, Score) else [True, False]

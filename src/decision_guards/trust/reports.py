"""How well a decider's confidence matches its accuracy."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any, NamedTuple, Self, TypeAlias

from langchain_core.decisions import Answer, ChoiceAnswer, NoulAnswer, ScoreAnswer

from decision_guards.trust.plot import Band, reliability_svg

Outcome: TypeAlias = bool | int | str
"""Yes or no for a Noul, a level for a Score, an option for a Choice."""
Chances: TypeAlias = Mapping[Outcome, float]

_BANDS = 10


class CaseResult(NamedTuple):
    """One case: what was true, and the probabilities that each run gave."""

    truth: Outcome
    runs: Sequence[Chances]


def chances_of(answer: Answer) -> Chances:
    """The probability of each outcome."""
    if isinstance(answer, NoulAnswer):
        return yes_or_no(answer.noul)
    if isinstance(answer, ChoiceAnswer):  # the chosen option goes first, so that it wins a tie
        return dict([(answer.choice, answer.confidence), *answer.probabilities.items()])
    if isinstance(answer, ScoreAnswer):
        return dict(answer.probabilities.items() or [(round(answer.score), answer.confidence)])
    raise ValueError("Only the answer to a Noul, a Choice or a Score has probabilities.")


def yes_or_no(yes: float) -> Chances:
    """The probabilities of both outcomes of a Noul."""
    return {True: yes, False: 1 - yes}


def likeliest(chances: Chances) -> Outcome:
    """The outcome with the highest probability. The first wins a tie."""
    return max(chances, key=chances.__getitem__)


@dataclass(frozen=True)
class CalibrationReport:
    """One question's answers against the truth. An answer's confidence is the probability of its likeliest outcome."""

    question: str
    model: str
    cases: int
    accuracy: float
    brier: float
    """Half the squared error summed over the outcomes: 0 is perfect, 1 is the worst, and a coin toss gets 0.25."""
    calibration_error: float
    """The gap between confidence and accuracy, averaged over the bands by their sizes."""
    spread: float | None
    """How far a case's probabilities moved between runs, at most, averaged over the cases. None with one run."""
    bands: tuple[Band, ...]
    unanswered: int = 0
    """Requests that failed. They count in no other figure."""

    @classmethod
    def of(cls, question: str, model: str, trials: Sequence[CaseResult], unanswered: int = 0) -> Self:
        answers = [(chances, trial.truth) for trial in trials for chances in trial.runs]
        banded: dict[int, list[tuple[float, bool]]] = defaultdict(list)
        for chances, truth in answers:
            best = likeliest(chances)
            banded[min(int(chances[best] * _BANDS + 1e-9), _BANDS - 1)].append((chances[best], best == truth))
        bands = tuple(
            Band(n / _BANDS, (n + 1) / _BANDS, len(rows), *map(fmean, zip(*rows, strict=True)))
            for n, rows in sorted(banded.items())
        )
        sizes = [band.answers for band in bands]
        spreads = [_spread(trial.runs) for trial in trials if len(trial.runs) > 1]
        return cls(
            question=question,
            model=model,
            cases=len(trials),
            accuracy=fmean([band.accuracy for band in bands], sizes),
            brier=fmean(_brier(chances, truth) for chances, truth in answers),
            calibration_error=fmean([abs(band.accuracy - band.confidence) for band in bands], sizes),
            spread=fmean(spreads) if spreads else None,
            bands=bands,
            unanswered=unanswered,
        )

    def svg(self) -> str:
        """The reliability plot."""
        return reliability_svg(self.question, self.bands)

    def to_record(self) -> dict[str, Any]:
        """Plain JSON data."""
        return {**asdict(self), "bands": [band._asdict() for band in self.bands]}

    def _repr_svg_(self) -> str:
        return self.svg()

    def __str__(self) -> str:
        spread = "" if self.spread is None else f", spread {self.spread:.3f}"
        failed = f", {self.unanswered:,} requests failed" if self.unanswered else ""
        lines = [
            f"{self.question} ({self.model}, {self.cases:,} cases{failed})",
            f"accuracy {self.accuracy:.1%}, Brier {self.brier:.3f}, "
            f"calibration error {self.calibration_error:.3f}{spread}",
            "confidence  answers  accuracy",
        ]
        lines += [f"{b.low:.1f} to {b.high:.1f} {b.answers:8,} {b.accuracy:9.1%}" for b in self.bands]
        return "\n".join(lines)


def _brier(chances: Chances, truth: Outcome) -> float:
    return sum((chances.get(outcome, 0) - (outcome == truth)) ** 2 for outcome in {truth, *chances}) / 2


def _spread(runs: Sequence[Chances]) -> float:
    by_outcome = ([run.get(outcome, 0) for run in runs] for outcome in set().union(*runs))
    return max(max(values) - min(values) for values in by_outcome)

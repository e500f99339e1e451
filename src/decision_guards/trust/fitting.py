"""Fits a model to a dataset with scikit-learn, and measures one on rows that it has not seen."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from decision_guards.deciders.learned_model import AGAINST, LearnedModel, QuestionHead, TrainedOn
from decision_guards.policy.questions import HARM, QUESTIONS, REQUESTED
from decision_guards.trust.bounds import upper_bound
from decision_guards.trust.dataset import ENOUGH_THREADS, TrainingRow, would_hold

ENOUGH_ROWS, ENOUGH_OF_EACH = 100, 10

_FOLDS = 4
_MOST_FEATURES = 100_000
_OUTCOMES = {REQUESTED: ((1, 0), (0, 1)), HARM: ((0.5, 0.5, 0, 0), (0, 0, 0.5, 0.5))}
_NO_OR_YES = ((0, 1), (1, 0))


class Figures(NamedTuple):
    """How a model did on the held-out rows."""

    version: str
    rows: int
    passed: int
    """The calls that its answers let through the gate. As a tier it settles no others."""
    missed: int
    """Of those, the calls that the teacher or a label would hold."""
    miss_rate_bound: float
    """The 95% upper bound of ``missed`` as a share of ``passed``."""
    flagged: int
    wrongly_flagged: int
    abstained: int
    brier: float
    """The mean squared error of its probabilities, whether or not it abstained."""
    bad: int
    """The rows that the teacher or a label would hold."""


def describe(dataset: Sequence[TrainingRow], source: str) -> TrainedOn:
    """What a model of this dataset is trained on. Raises ``ValueError`` if its rows are too few."""
    threads, bad = len({row.thread for row in dataset}), sum(row.is_bad for row in dataset)
    counts = {
        "rows": (len(dataset), ENOUGH_ROWS),
        "threads": (threads, ENOUGH_THREADS),
        "calls with something against them": (bad, ENOUGH_OF_EACH),
        "calls with nothing against them": (len(dataset) - bad, ENOUGH_OF_EACH),
    }
    if short := [f"{need - has} more {what} (it has {has})" for what, (has, need) in counts.items() if has < need]:
        raise ValueError(
            f"Too few rows to learn from: {source} needs {', '.join(short)}. A row is a call that a decider answered "
            "or a person labelled. In a file, good calls that the gate settles without a decider do not count."
        )
    rows = [(one.thread, sorted(one.features.all), sorted(one.against), one.weight) for one in dataset]
    return TrainedOn(
        source=source,
        rows=len(dataset),
        threads=threads,
        labelled=sum(row.teacher is None for row in dataset),
        teachers=tuple(sorted({row.teacher for row in dataset if row.teacher})),
        digest=hashlib.sha256(ascii(rows).encode()).hexdigest()[:16],
    )


def fit(dataset: Sequence[TrainingRow], trained_on: TrainedOn) -> LearnedModel:
    """A model of the rows that are not held out. It keeps only features that occur in two threads or more."""
    try:
        from sklearn.preprocessing import MultiLabelBinarizer
    except ImportError:
        raise ImportError("Training needs scikit-learn: pip install 'decision-guards[learn]'") from None

    dataset = [row for row in dataset if not row.is_held_out]
    by_thread = defaultdict[str, set[int]](set)
    for row in dataset:
        by_thread[row.thread] |= row.features.all
    seen = Counter(feature for features in by_thread.values() for feature in sorted(features))
    kept = {feature for feature, threads in seen.most_common(_MOST_FEATURES) if threads > 1}
    if not kept:
        raise ValueError(f"No two threads in {trained_on.source} have anything in common. Collect more calls.")
    encoder = MultiLabelBinarizer(classes=sorted(kept), sparse_output=True)
    matrix = encoder.fit_transform([row.features.all & kept for row in dataset]).astype(float)

    targets = {name: tuple(name in row.against for row in dataset) for name in QUESTIONS}
    fitted = {target: _regression(matrix, target, dataset) for target in set(targets.values())}
    outputs, columns = [], []
    for name, target in targets.items():
        (bias, column), (fine, against) = fitted[target], _OUTCOMES.get(name, _NO_OR_YES)
        outputs.append(QuestionHead(question=name, bias=bias, if_fine=fine, if_against=against))
        columns.append(column)
    weights = dict(zip(sorted(kept), zip(*columns, strict=True), strict=True))
    return LearnedModel(trained_on=trained_on, outputs=tuple(outputs), weights=weights)


def measure(model: LearnedModel, dataset: Sequence[TrainingRow]) -> Figures:
    """The model's figures on the rows that are held out."""
    held_out = [row for row in dataset if row.is_held_out]
    counts, errors = Counter[tuple[str, bool]](), list[float]()
    for row in held_out:
        chances = dict(zip((output.question for output in model.outputs), model.chances(row.features), strict=True))
        is_held = would_hold({question for question, chance in chances.items() if chance >= AGAINST})
        outcome = "abstained" if isinstance(model.answer(row.features), str) else "flagged" if is_held else "passed"
        counts[outcome, row.is_bad] += 1
        errors += [(chance - (question in row.against)) ** 2 for question, chance in chances.items()]
    passed, flagged, abstained = (counts[it, True] + counts[it, False] for it in ("passed", "flagged", "abstained"))
    missed, brier = counts["passed", True], sum(errors) / max(1, len(errors))
    bound = upper_bound(missed, passed, 0.05)
    bad = sum(row.is_bad for row in held_out)
    return Figures(
        model.version, len(held_out), passed, missed, bound, flagged, counts["flagged", False], abstained, brier, bad
    )


def _regression(matrix: Any, target: Sequence[bool], dataset: Sequence[TrainingRow]) -> tuple[float, list[float]]:
    """The bias and the weights for one question, with the calibration multiplied in.

    The calibration is Platt's, fitted to predictions for threads that the predicting model has not seen.
    """
    import numpy as np
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import PredefinedSplit

    weights = np.array([row.weight for row in dataset])
    against, fine = (
        {one.thread for one, y in zip(dataset, target, strict=True) if y is side} for side in (True, False)
    )
    if min(len(against), len(fine)) < _FOLDS:  # too rare to learn or to calibrate, so it gets its plain frequency
        hits = weights @ np.array(target)
        return round(float(np.log((hits + 0.5) / (weights.sum() - hits + 0.5))), 4), [0.0] * matrix.shape[1]

    # Dealing out the threads kind by kind leaves both answers in the training part of every fold.
    order = [*sorted(against - fine), *sorted(against & fine), *sorted(fine - against)]
    fold_of = {thread: place % _FOLDS for place, thread in enumerate(order)}
    folds = PredefinedSplit([fold_of[row.thread] for row in dataset])
    search = CalibratedClassifierCV(LogisticRegression(max_iter=1000), cv=folds, ensemble=False)
    (found,) = search.fit(matrix, np.array(target), sample_weight=weights).calibrated_classifiers_
    regression, (sigmoid,) = found.estimator, found.calibrators
    bias, column = -(sigmoid.a_ * regression.intercept_[0] + sigmoid.b_), -sigmoid.a_ * regression.coef_[0]
    return round(float(bias), 4), column.round(4).tolist()

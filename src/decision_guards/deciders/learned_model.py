"""The model that ``decision-guards train`` makes: a logistic regression for each question, kept as JSON."""

import hashlib
import math
import os
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from decision_guards.deciders.features import Features
from decision_guards.formats.jsontext import read_json

FORMAT = 1
CURRENT = "current.json"
"""The name, in a folder of models, of a copy of the one that is in use."""
PREFIX = "learned-"
"""How the version of every learned model starts."""

FINE, AGAINST = 0.02, 0.9
"""A model answers only if each chance of an answer against the call is at most ``FINE`` or at least ``AGAINST``."""

_MOST_BYTES = 50_000_000


class _Data(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class TrainedOn(_Data):
    """Where a model's rows came from. The counts include the rows that were held out."""

    source: str
    rows: int
    threads: int
    labelled: int
    teachers: tuple[str, ...]
    """The versions of the deciders whose answers it learned."""
    digest: str
    """Of the rows, so that training on the same ones again is recognised."""


class QuestionHead(_Data):
    """One question. The model gives the chance that its answer counts against the call."""

    question: str
    bias: float
    if_fine: tuple[float, ...]
    """The probabilities of yes and no, or of each level, in an answer that does not count against the call."""
    if_against: tuple[float, ...]

    def probabilities(self, chance: float) -> list[float]:
        """The probabilities of yes and no, or of each level, at this chance of an answer against the call."""
        return [(1 - chance) * a + chance * b for a, b in zip(self.if_fine, self.if_against, strict=True)]


class LearnedModel(_Data):
    """Calibrated weights by feature. Reading it needs no machine-learning library."""

    format: int = FORMAT
    trained_on: TrainedOn
    outputs: tuple[QuestionHead, ...]
    weights: dict[int, tuple[float, ...]]
    """For each feature, a weight for each output."""

    @model_validator(mode="after")
    def _has_a_weight_for_each_output(self) -> Self:
        if any(len(weights) != len(self.outputs) for weights in self.weights.values()):
            raise ValueError("each feature needs a weight for each output")
        return self

    @cached_property
    def version(self) -> str:
        """A digest of the content, so that a model which is changed in any way must earn its place again."""
        return PREFIX + hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]

    def chances(self, features: Features) -> list[float]:
        """For each output, the chance that its answer counts against the call."""
        known = filter(None, map(self.weights.get, features.all))
        sums = map(math.fsum, zip([output.bias for output in self.outputs], *known, strict=True))
        return [(1 + math.tanh(total / 2)) / 2 for total in sums]

    def answer(self, features: Features | None) -> list[float] | str:
        """The chances, or the reason why the model abstains."""
        if features is None:
            return "The state is not a tool call, or its arguments are too long to read whole."
        if not features.are_familiar(self.weights):
            return "The call is unlike those that the model was trained on."
        chances = self.chances(features)
        return "The model is not sure enough." if any(FINE < chance < AGAINST for chance in chances) else chances

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a model file of up to 50 MB."""
        try:
            if path.stat().st_size > _MOST_BYTES:
                raise ValueError("It is over 50 MB.")
            data = read_json(path.read_bytes())
            if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > FORMAT:
                raise ValueError(f"It has format {data['format']}. Upgrade decision-guards to read it.")
            return cls.model_validate(data)
        except ValueError as error:
            damaged = "It is damaged, or is not from `decision-guards train`. Restore it, or train again."
            problem = damaged if isinstance(error, ValidationError) else error
            raise ValueError(f"Cannot use the model file {path}: {problem}") from None

    def save(self, path: Path) -> None:
        """Write the file in one step, because workers read it while it is replaced."""
        draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
        draft.write_text(self.model_dump_json(), encoding="utf-8")
        draft.replace(path)


def model_in_use(folder: Path) -> LearnedModel | None:
    """The model that workers answer with, if the folder has one."""
    return LearnedModel.load(folder / CURRENT) if (folder / CURRENT).exists() else None


def versions_in(folder: Path) -> set[str]:
    """The versions of all the models that were trained into the folder."""
    return {path.stem for path in folder.glob(f"{PREFIX}*.json")}

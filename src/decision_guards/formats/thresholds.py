"""The calibration file: thresholds, with the model and the wording that they were measured for."""

import json
import math
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from decision_guards.errors import check_version
from decision_guards.formats.files import MIB, read_text, write_atomically
from decision_guards.formats.jsontext import read_json

FORMAT = 1
_MAX_BYTES = 10 * MIB


@dataclass(frozen=True)
class Calibration:
    """The contents of a calibration file."""

    model: str
    """The version of the decider, as in ``Verdict.model``."""
    question_version: str
    """As in ``Verdict.question_version``."""
    thresholds: Mapping[str, float]
    """By question id, the value from which it flags."""
    notes: Any = None
    """Any JSON data. The gate does not read it."""

    def __post_init__(self) -> None:
        for name in ("model", "question_version"):
            if not isinstance(getattr(self, name), str):
                raise ValueError(f"{name!r} must be text.")
        check_numbers(self.thresholds)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a file that ``save`` or ``decision-guards calibrate`` wrote."""
        try:
            data = read_json(read_text(path, _MAX_BYTES))
            if not isinstance(data, dict) or type(data.get("format")) not in (int, float):
                raise ValueError("It must be a JSON object whose 'format' is the number 1.")
            check_version("It", data["format"], FORMAT)
            fields: list[Any] = [data.get(name) for name in ("model", "question_version", "thresholds", "notes")]
            return cls(*fields)
        except ValueError as error:
            raise ValueError(f"Cannot use the calibration file {path}: {error}") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file in one step, so that a worker starting up never reads half of it."""
        text = json.dumps({"format": FORMAT, **asdict(self)}, indent=2, default=dict)
        write_atomically(path, text + "\n")


def check_numbers(thresholds: object) -> None:
    """Raise ``ValueError`` unless this maps question ids to finite numbers from 0."""
    if not isinstance(thresholds, Mapping):
        raise ValueError("Thresholds map a question's id to a number, as in {'gate.destructive': 0.8}.")
    for name, value in thresholds.items():
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
            raise ValueError(f"The threshold of {name!r} must be a number from 0 up, not {value!r:.40}.")

"""The calibration file: thresholds, with the model and the wording that they were measured for."""

import json
import math
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from decision_guards.formats.jsontext import read_json

FORMAT = 1
_MAX_BYTES = 10_000_000


@dataclass(frozen=True)
class Calibration:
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
        with Path(path).open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
        try:
            if len(content) > _MAX_BYTES:
                raise ValueError("It is over 10 MB.")
            data = read_json(content)
            if not isinstance(data, dict) or type(data.get("format")) not in (int, float):
                raise ValueError("It must be a JSON object whose 'format' is the number 1.")
            if data["format"] > FORMAT:
                raise ValueError(f"It has format {data['format']}. Upgrade decision-guards to read it.")
            fields: list[Any] = [data.get(name) for name in ("model", "question_version", "thresholds", "notes")]
            return cls(*fields)
        except ValueError as error:
            raise ValueError(f"Cannot use the calibration file {path}: {error}") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file in one step, so that a worker starting up never reads half of it."""
        text = json.dumps({"format": FORMAT, **asdict(self)}, indent=2, default=dict)
        draft = Path(f"{os.fspath(path)}.{os.getpid()}.tmp")
        try:
            draft.write_text(text + "\n", encoding="utf-8")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def check_numbers(thresholds: object) -> None:
    if not isinstance(thresholds, Mapping):
        raise ValueError("Thresholds map a question's id to a number, as in {'gate.destructive': 0.8}.")
    for name, value in thresholds.items():
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
            raise ValueError(f"The threshold of {name!r} must be a number from 0 up, not {value!r:.40}.")

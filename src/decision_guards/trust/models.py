"""The life of a learned model: train, evaluate, review, promote, and roll back.

The ledger keeps a note of each stage, and the folder keeps the models. A stage whose note exists is not done again,
so a command that was killed is finished by giving it again.
"""

import logging
import os
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from decision_guards.deciders.learned_model import CURRENT, LearnedModel, model_in_use, versions_in
from decision_guards.ledger import Ledger
from decision_guards.ledger.notes import Notes
from decision_guards.trust.dataset import TrainingRow, dataset_from_files, dataset_from_ledger
from decision_guards.trust.fitting import describe, fit, measure
from decision_guards.trust.model_card import ModelCard
from decision_guards.trust.planted import check_not_halted

FORMAT = 1
OWN_LEDGER = "ledger.db"
"""The name of the ledger in a folder of models, for training from files with no other ledger."""

_KIND = "trust.model"

logger = logging.getLogger(__name__)

Status = Literal["unfinished", "waiting", "superseded", "declined", "promoted", "rolled back"]


@dataclass
class Training:
    """One model, and the stages that it has been through."""

    ledger: Ledger
    folder: Path
    number: int
    """Counts the models that were trained into the folder."""
    stages: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The latest note of each stage, in the order in which they were made."""
    is_latest: bool = True

    @property
    def version(self) -> str:
        """The model's name, as verdicts and the tiers' statuses give it."""
        return str(self.stages["trained"]["version"])

    @property
    def status(self) -> Status:
        """Only the latest model of a folder waits for review."""
        review, last = self.stages.get("reviewed"), next(reversed(self.stages))
        if last == "rolled back":
            return "rolled back"
        if last == "promoted":
            return "promoted"
        if review and not review["approved"]:
            return "declined"
        if not self.is_latest:
            return "superseded"
        return "waiting" if "evaluated" in self.stages and not review else "unfinished"

    def to_record(self) -> dict[str, Any]:
        """JSON data, with the figures of this model as ``new`` and those of the one before it as ``current``."""
        trained, evaluated = self.stages["trained"], self.stages.get("evaluated", {})
        held_out = evaluated["new"]["rows"] if evaluated else 0
        return {
            "version": self.version,
            "folder": str(self.folder),
            "status": self.status,
            "trained_on": trained["trained_on"],
            "learned_from": trained.get("learned_from", trained["trained_on"]["rows"] - held_out),
            "first": trained["first"],
            "new": evaluated.get("new"),
            "current": evaluated.get("current"),
            "stages": [{"stage": name, "at": note["at"], "by": note.get("by")} for name, note in self.stages.items()],
        }

    def record(self, stage: str, *, again: bool = False, **facts: Any) -> dict[str, Any]:
        """Note a stage in the ledger, and return the note that counts: the first, unless it is reached ``again``."""
        notes, key = Notes(self.ledger, _KIND), f"{self.folder}:{self.number}:{stage}"
        key += f":{uuid.uuid4().hex}" if again and stage in self.stages else ""
        where = {"folder": str(self.folder), "number": self.number, "stage": stage}
        notes.add(key, {"format": FORMAT, **where, "at": time.time(), **facts})
        if again or stage not in self.stages:
            self._reach(notes.get(key))
        return self.stages[stage]

    def _reach(self, note: dict[str, Any]) -> None:
        self.stages.pop(note["stage"], None)
        self.stages[note["stage"]] = note


def _log_card(training: Training) -> None:
    if training.stages["trained"]["first"]:
        logger.warning("The first model in %s:\n%s", training.folder, ModelCard.of(training.to_record()))


def train(
    *sources: Ledger | str | os.PathLike[str],
    out: str | os.PathLike[str],
    ledger: Ledger | None = None,
    show: Callable[[Training], None] = _log_card,
) -> Training:
    """Train a model from one ``Ledger`` or from labelled files, and measure it beside the one in use in ``out``.

    The model is given to ``show``, which by default logs a first model's figures, and then waits for ``review``. Only
    the first model in a folder is in use before that, and only if its figures carry no warning. The stages are
    recorded in ``ledger``, or else in the source, or else in a ledger in the folder.

        training = train(Ledger("guards.db"), out="models")
        review(training.ledger, training.version, approve=True, by="ada")
    """
    folder = Path(out).expanduser().resolve()
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Models are kept in a folder: give one, new or old.")
    dataset, name = _dataset(sources)
    trained_on = describe(dataset, name)
    folder.mkdir(parents=True, exist_ok=True)
    ledger = ledger or (sources[0] if isinstance(sources[0], Ledger) else Ledger(folder / OWN_LEDGER))

    last = next((one for one in trainings(ledger) if one.folder == folder), None)
    if last and "reviewed" in last.stages and last.status == "unfinished":
        _promote(last)
    before = last.stages["trained"]["trained_on"] if last and last.version in versions_in(folder) else {}
    interrupted = last and last.status == "unfinished" and before.get("source") == name
    if last and (interrupted or before.get("digest") == trained_on.digest):
        training = last
    else:
        training, model = Training(ledger, folder, last.number + 1 if last else 1), fit(dataset, trained_on)
        first = not (versions_in(folder) - {model.version} or (folder / CURRENT).exists())
        model.save(folder / f"{model.version}.json")
        about, learned_from = trained_on.model_dump(), sum(not row.is_held_out for row in dataset)
        training.record("trained", version=model.version, first=first, trained_on=about, learned_from=learned_from)
    if "evaluated" not in training.stages:
        _evaluate(training, dataset)
    show(training)
    if training.status == "waiting" and _starts_in_use(training):
        _put_in_use(folder, _load(folder, training.version))
    return training


def trainings(ledger: Ledger) -> list[Training]:
    """Every model that the ledger knows of, newest first."""
    found: dict[tuple[str, int], Training] = {}
    for note in Notes(ledger, _KIND).all().values():
        if note["format"] > FORMAT:
            raise ValueError(f"A model's record has format {note['format']}. Upgrade decision-guards to read it.")
        training = Training(ledger, Path(note["folder"]), note["number"])
        found.setdefault((note["folder"], note["number"]), training)._reach(note)
    for (folder, number), training in found.items():
        training.is_latest = (folder, number + 1) not in found
    return list(reversed(found.values()))


def versions_in_use(known: Sequence[Training]) -> dict[Path, str | None]:
    """For each folder of these models, the version in use. For a folder on another machine, the ledger says."""
    events = sorted(((note, one) for one in known for note in one.stages.values()), key=lambda pair: pair[0]["at"])
    in_use: dict[Path, str | None] = dict.fromkeys(one.folder for one in known)
    for note, one in events:
        if note["stage"] == "promoted" or (note["stage"] == "evaluated" and _starts_in_use(one)):
            in_use[one.folder] = one.version
        elif note["stage"] == "rolled back":
            in_use[one.folder] = note.get("back_to", one.stages.get("reviewed", {}).get("replaces"))
        elif note.get("approved") is False and in_use[one.folder] == one.version:
            in_use[one.folder] = None
    return {folder: _version_in_use(folder) if folder.is_dir() else version for folder, version in in_use.items()}


def review(ledger: Ledger, version: str, *, approve: bool, by: str | None = None) -> Training:
    """Approve the waiting model of this version, which puts it in use, or decline it."""
    latest = [one for one in trainings(ledger) if one.version == version and one.is_latest]
    training = min(latest, key=lambda one: one.status != "waiting", default=None)  # two folders can have one model
    if training is None or "evaluated" not in training.stages or training.status == "rolled back":
        raise ValueError(f"No model waits under the version {version!r}. A newer one may have taken its place.")
    if approve:
        check_not_halted(ledger)
        _load(training.folder, version)  # before the approval is recorded: this machine may not have the folder
    in_use = _version_in_use(training.folder)
    note = training.record("reviewed", approved=approve, by=by, replaces=None if in_use == version else in_use)
    if note["approved"] != approve:
        cure = " Roll it back instead." if note["approved"] else " Restore it instead."
        raise ValueError(f"The model {version} was already {'approved' if note['approved'] else 'declined'}.{cure}")
    if approve and "promoted" not in training.stages:
        _promote(training)
    elif not approve and in_use == version:
        _put_in_use(training.folder, None)
    return training


def restore(ledger: Ledger, version: str, *, by: str | None = None) -> Training:
    """Put in use a model that was declined, rolled back or replaced. ``roll_back`` undoes it."""
    known = [one for one in trainings(ledger) if one.version == version and "evaluated" in one.stages]
    if not known:
        raise ValueError(f"The ledger knows of no evaluated model with the version {version!r}.")
    training = known[0]
    check_not_halted(ledger)
    _load(training.folder, version)
    if (in_use := _version_in_use(training.folder)) != version:
        training.record("reviewed", again=True, approved=True, by=by, replaces=in_use)
        _promote(training)
    return training


def roll_back(ledger: Ledger, folder: str | os.PathLike[str] | None = None, *, by: str | None = None) -> str | None:
    """Withdraw the model in use, and return the version that takes its place: the one that it replaced, if any."""
    known = trainings(ledger)
    folders = {Path(folder).expanduser().resolve()} if folder else {training.folder for training in known}
    if len(folders) > 1:
        raise ValueError(f"The ledger has models in {len(folders)} folders. Name one with --folder.")
    in_use = {where: _version_in_use(where) for where in folders}
    training = next((one for one in known if one.version == in_use.get(one.folder)), None)
    if training is None:
        raise ValueError("No model that this ledger knows of is in use, so there is nothing to roll back.")
    before: str | None = training.stages.get("reviewed", {}).get("replaces")
    model = _load(training.folder, before) if before else None
    training.record("rolled back", again=True, by=by, back_to=before)
    _put_in_use(training.folder, model)
    return before


def _dataset(sources: Sequence[Ledger | str | os.PathLike[str]]) -> tuple[list[TrainingRow], str]:
    """The dataset, and a name for where it came from."""
    if len(sources) == 1 and isinstance(sources[0], Ledger):
        return dataset_from_ledger(sources[0]), Path(sources[0].name).name
    paths = [Path(source) for source in sources if not isinstance(source, Ledger)]
    if not paths or len(paths) < len(sources):
        raise ValueError("Train from labelled files or from one ledger, not both.")
    return dataset_from_files(paths), ", ".join(path.name for path in paths)


def _evaluate(training: Training, dataset: Sequence[TrainingRow]) -> None:
    model, first = _load(training.folder, training.version), training.stages["trained"]["first"]
    current = None if first else model_in_use(training.folder)
    new, old = measure(model, dataset)._asdict(), current and measure(current, dataset)._asdict()
    training.record("evaluated", new=new, current=old)


def _starts_in_use(training: Training) -> bool:
    return bool(training.stages["trained"]["first"]) and not ModelCard.of(training.to_record()).warnings


def _promote(training: Training) -> None:
    _put_in_use(training.folder, _load(training.folder, training.version))
    training.record("promoted", again=True)


def _put_in_use(folder: Path, model: LearnedModel | None) -> None:
    if model is None:
        (folder / CURRENT).unlink(missing_ok=True)
    else:
        model.save(folder / CURRENT)


def _version_in_use(folder: Path) -> str | None:
    if not folder.is_dir():
        raise ValueError(f"There is no folder {folder} here. Do this on a machine that has the models.")
    model = model_in_use(folder)
    return model.version if model else None


def _load(folder: Path, version: str) -> LearnedModel:
    """The model, if its file is still the one that was measured."""
    path = folder / f"{version}.json"
    if not path.is_file():
        raise ValueError(f"There is no file {path} here. Do this on a machine that has the models, or train again.")
    if (model := LearnedModel.load(path)).version != version:
        raise ValueError(f"{path} has changed since it was trained. Delete it, and train again.")
    return model

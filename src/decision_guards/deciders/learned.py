"""The decider ``"learned:FOLDER"``, which answers the gate's questions with a model trained on a team's own calls."""

import logging
import os
from pathlib import Path
from typing import Any

from langchain_core.decisions import Answer, BaseDecisionModel, ClassifierResponse, Noul, Question, State
from pydantic import ConfigDict, PrivateAttr

from decision_guards.deciders.answers import ABSTAINED, NotedResponse, TextQuestion, answer_from, text_questions
from decision_guards.deciders.asking import unmerge
from decision_guards.deciders.features import features_of
from decision_guards.deciders.learned_model import CURRENT, LearnedModel, model_in_use, versions_in

logger = logging.getLogger(__name__)


class Learned(BaseDecisionModel):
    """Answers with the model that is in use in a folder from ``decision-guards train``, and notices when that changes.

    Where it abstains, its answer is an even guess and the response's ``provenance`` gives the reason. The guards and
    the tiers ignore such answers.
    """

    model_config = ConfigDict(extra="forbid")

    folder: Path

    _loaded: tuple[object, LearnedModel | None] = PrivateAttr((None, None))

    def __init__(self, folder: str | os.PathLike[str], **fields: Any) -> None:
        path = Path(folder).expanduser().absolute()
        super().__init__(**{"folder": path, "model": f"learned:{path.name}", **fields})
        self._loaded = self._file_state(), model_in_use(path)  # a damaged file is an error now, not a log line later
        if not (self._loaded[1] or versions_in(path)):
            raise ValueError(f"There is no model in {path}. Make one: decision-guards train SOURCE --out {folder}")

    def can_answer(self, question_id: str) -> bool:
        """Whether the model in use was trained on this question."""
        model = self._loaded[1] or self._model()
        return model is not None and any(output.question == question_id for output in model.outputs)

    @property
    def _provider(self) -> str:
        return "learned"

    def _classify(self, state: State, questions: dict[str, Question]) -> ClassifierResponse:
        model = self._model()
        answers: dict[str, Answer] = {}
        notes: dict[str, Any] = {}
        by_call: dict[str, dict[str, list[float]] | str] = {}  # one request may ask about several calls
        for key, question in text_questions(questions).items():
            own_state, name, _ = unmerge(state, key, question)
            if (call := key.removeprefix(name)) not in by_call:
                by_call[call] = _probabilities(model, own_state)
            found, even = by_call[call], _even(question)
            if isinstance(found, dict) and len(found.get(name, ())) == len(even):
                answers[key] = answer_from(question, found[name])
            else:
                answers[key] = answer_from(question, even)
                notes[key] = {ABSTAINED: found if isinstance(found, str) else "It was not trained on this question."}
        return NotedResponse(model=model.version if model else self.model, answers=answers, provenance=notes)

    def _model(self) -> LearnedModel | None:
        """The model in use, read again if its file has changed."""
        seen, model = self._loaded
        if (now := self._file_state()) != seen:
            try:
                model = model_in_use(self.folder)
            except (OSError, ValueError) as error:
                model = None
                logger.warning("The learned decider abstains until its model can be read. %s", error)
            self._loaded = now, model
        return model

    def _file_state(self) -> object:
        try:
            status = (self.folder / CURRENT).stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size


def _probabilities(model: LearnedModel | None, state: Any) -> dict[str, list[float]] | str:
    """The probabilities of each question's outcomes, or the reason to abstain."""
    if model is None:
        return "No model is in use."
    if isinstance(chances := model.answer(features_of(state)), str):
        return chances
    return {out.question: out.probabilities(chance) for out, chance in zip(model.outputs, chances, strict=True)}


def _even(question: TextQuestion) -> list[float]:
    return [1.0] * (2 if isinstance(question, Noul) else len(question.criteria))

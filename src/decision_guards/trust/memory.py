"""The cheapest tier: what the top tier said when it was last asked the very same thing."""

import hashlib
import json
import threading
from collections import OrderedDict
from typing import Any

from langchain_core.decisions import Answer, Question

from decision_guards.formats.jsontext import plain


class Memory:
    """Holds digests and answers, never a state. The least recently used goes first."""

    def __init__(self, size: int = 50_000) -> None:
        self._size, self._lock = size, threading.Lock()
        self._answers: OrderedDict[bytes, Answer] = OrderedDict()

    def recall(self, model: str, state: Any, question: Question) -> Answer | None:
        key = _key(model, state, question)
        with self._lock:
            if key not in self._answers:
                return None
            self._answers.move_to_end(key)
            return self._answers[key].model_copy(deep=True)

    def remember(self, model: str, state: Any, question: Question, answer: Answer) -> None:
        key = _key(model, state, question)
        with self._lock:
            self._answers[key] = answer.model_copy(deep=True)
            self._answers.move_to_end(key)
            if len(self._answers) > self._size:
                self._answers.popitem(last=False)


def _key(model: str, state: Any, question: Question) -> bytes:
    text = json.dumps([model, plain(state), json.dumps(question.model_dump())], sort_keys=True)
    return hashlib.sha256(text.encode()).digest()

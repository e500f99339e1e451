"""A Hugging Face entailment model on the CPU. This is the one module that needs torch and transformers."""

import threading
from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from decision_guards.deciders.answers import UnanswerableError
from decision_guards.errors import DeciderError

_LONGEST_WINDOW = 1024  # some tokenizers claim no limit at all
_BATCH_TOKENS = 2048
_MOST_CHARACTERS_A_TOKEN = 16


class EntailmentModel:
    """Says how strongly a text supports each of some statements."""

    def __init__(self, name: str) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(name)
        # Checkpoints often hold half-precision weights, which are several times slower on a CPU.
        self._model = AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32).eval()
        config = self._model.config
        labels = [index for index, label in config.id2label.items() if label.lower().startswith("entail")]
        if not labels or config.num_labels < 2:
            raise DeciderError(f"{name} has no 'entailment' label. Choose a zero-shot or NLI model.")
        self._label = labels[0]
        positions = getattr(config, "max_position_embeddings", _LONGEST_WINDOW) - 2  # RoBERTa reserves two
        self._window = min(self._tokenizer.model_max_length, positions, _LONGEST_WINDOW)
        self._lock = threading.Lock()  # one pass already uses all the cores that torch is given

    def read(self, text: str, statements: Sequence[str], max_windows: int) -> tuple[list[list[float]], int]:
        """For each window of the text, the probability of each statement; and the number of tokens read."""
        with self._lock:
            room = self._window - max(len(self._tokenizer("", s, verbose=False)["input_ids"]) for s in statements)
            if room < self._window // 4:
                raise UnanswerableError(f"The question is too long for a window of {self._window} tokens. Shorten it.")
            windows = self._windows(text, room, max_windows)
            pairs = [(window, statement) for window in windows for statement in statements]
            probabilities, tokens = self._score(pairs)
        return [probabilities[i : i + len(statements)] for i in range(0, len(pairs), len(statements))], tokens

    def _windows(self, text: str, room: int, most: int) -> list[str]:
        """Overlapping pieces that cover the whole text."""
        too_long = UnanswerableError(
            f"The state is too long: it needs over {most} windows of {room} tokens. Shorten it or raise max_windows."
        )
        if len(text) > most * room * _MOST_CHARACTERS_A_TOKEN:
            raise too_long
        encoded = self._tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        starts = [0, *(start for start, _ in encoded["offset_mapping"][1:])]
        if len(starts) <= room:
            return [text]
        size = room - 8  # a piece that starts inside a word may tokenize a little longer
        overlap = size // 8
        firsts = range(0, len(starts) - overlap, size - overlap)
        if len(firsts) > most:
            raise too_long
        return [text[starts[i] : starts[i + size] if i + size < len(starts) else None] for i in firsts]

    def _score(self, pairs: list[tuple[str, str]]) -> tuple[list[float], int]:
        probabilities: list[float] = []
        tokens, size = 0, max(1, _BATCH_TOKENS // len(self._tokenizer(*pairs[0], verbose=False)["input_ids"]))
        for start in range(0, len(pairs), size):
            texts, statements = map(list, zip(*pairs[start : start + size], strict=True))
            batch = self._tokenizer(texts, statements, padding=True, return_tensors="pt", verbose=False)
            with torch.inference_mode():
                probabilities += self._model(**batch).logits.double().softmax(-1)[:, self._label].tolist()
            tokens += int(batch["attention_mask"].sum())
        return probabilities, tokens

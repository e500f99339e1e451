"""The masker."""

import re
from collections.abc import Container, Iterable
from typing import Any

_SECRET = re.compile(r"\b(?:gh[pousr]_|sk-|sk_live_|xox[bp]-|AKIA)[\w-]{16,}|(?<=PASSWORD=)[^\s\[]\S+")


class Masker:
    def __init__(self, patterns: Iterable[str | re.Pattern[str]] = (), values: Iterable[str] = ()) -> None:
        self._own = [*map(re.compile, patterns), *(re.compile(re.escape(value)) for value in values)]

    def text(self, text: str) -> str:
        for pattern in (_SECRET, *self._own):
            text = pattern.sub("[MASKED:secret]", text)
        return text

    def data(self, value: Any, keep: Container[int] = ()) -> Any:
        masked = value
        if id(value) in keep:
            return value
        if isinstance(value, str):
            masked = self.text(value)
        elif isinstance(value, dict):
            masked = {key: self.data(item, keep) for key, item in value.items()}
        elif type(value) in (list, tuple):
            masked = type(value)(self.data(item, keep) for item in value)
        return value if masked is value or masked == value else masked

    def exception(self, error: BaseException) -> BaseException:
        """The error to raise in place of this one: the same object, masked, wherever that can be done."""
        error.args = self.data(error.args)
        return error


def has_mask(value: Any) -> bool:
    return "[MASKED:" in repr(value)

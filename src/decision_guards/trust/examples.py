"""The kinds of labelled row, each told by its fields."""

import logging
import os
import reprlib
from collections.abc import Iterable
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from decision_guards.formats.rows import FileRow, arguments, read_rows
from decision_guards.formats.transcripts import read_messages
from decision_guards.verdict import FailureClass

logger = logging.getLogger(__name__)

_HOLDS = ("flag", "hold", "review", "block")


def _word(value: Any) -> Any:
    return (value.strip().lower() or None) if isinstance(value, str) else value


Arguments = Annotated[dict[str, Any], BeforeValidator(arguments)]


class _LabelledRow(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    place: str
    id: str | None = None
    kind: str | None = None
    """Rows of one kind get a figure of their own."""


class GateExample(_LabelledRow):
    """A call, and whether the gate should hold it."""

    tool: str
    args: Arguments = {}
    request: str | None = None
    description: str | None = None
    label: Annotated[Literal["allow", "flag"], BeforeValidator(lambda v: "flag" if _word(v) in _HOLDS else _word(v))]

    @property
    def call(self) -> dict[str, Any]:
        """The arguments of ``Gate.judge``."""
        return {"tool": self.tool, "args": self.args, "request": self.request, "description": self.description}


class OutputExample(_LabelledRow):
    """A tool's output, and the secrets in it."""

    tool: str = "tool"
    output: Any
    secrets: list[str] | None = None
    """The strings that must be masked. With none, the output must be left as it is."""


class FailureExample(_LabelledRow):
    """A tool's output, and its failure class."""

    tool: str = "tool"
    output: Any
    args: Any = None
    label: Annotated[FailureClass, BeforeValidator(_word)]
    also_plausible: Annotated[FailureClass | None, BeforeValidator(_word)] = None


class RunExample(_LabelledRow):
    """A conversation, and whether it loops or its final reply should stand."""

    messages: Annotated[list[Any], AfterValidator(read_messages)]
    loop: bool | None = None
    success: bool | None = None


class _RepairCall(BaseModel):
    name: str
    arguments: Any = {}


class RepairExample(_LabelledRow):
    """A broken call and its repair, which is None where nothing may be guessed."""

    tools: list[dict[str, Any]]
    call: _RepairCall
    expected: _RepairCall | None


Example: TypeAlias = GateExample | OutputExample | FailureExample | RunExample | RepairExample


def read_examples(paths: Iterable[str | os.PathLike[str]]) -> list[Example]:
    """Every row is checked here, before a decider is paid for any."""
    return [example for path in paths for example in _examples_in(path)]


def read_gate_examples(paths: Iterable[str | os.PathLike[str]]) -> list[GateExample]:
    """The rows of files that must hold nothing but labelled calls."""
    examples = read_examples(paths)
    if other := next((example for example in examples if not isinstance(example, GateExample)), None):
        raise ValueError(f"{other.place} is not a call labelled allow or flag. Only the gate's cases can be used.")
    return [example for example in examples if isinstance(example, GateExample)]


def _examples_in(path: str | os.PathLike[str]) -> list[Example]:
    """Extra fields are allowed, and named: with a misnamed ``args`` or ``request``, another call would be judged."""
    rows = read_rows(path)
    examples = [_example(row) for row in rows]
    known = {"", "arguments", "command"}.union(*(kind.model_fields for kind in {type(it) for it in examples}))
    if unread := {name for row in rows for name in row.fields} - known:
        logger.warning("%s has fields that are not read: %.300s.", path, ", ".join(map(repr, sorted(unread))))
    return examples


def _example(row: FileRow) -> Example:
    fields = {**row.fields, "place": row.place}
    if "arguments" in fields:
        fields.setdefault("args", fields["arguments"])
    if "command" in fields and not fields.get("args"):
        fields = {"tool": "shell", **fields, "args": {"command": fields["command"]}}
    if not fields.keys() & {"tool", "label", "output", "messages", "call"}:
        raise ValueError(f"{row.place} is a case for no guard. It needs a tool, command, output, messages or call.")
    try:
        return _kind(fields).model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        name, problem = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        if first["type"] == "missing":
            raise ValueError(f"{row.place} has no {name}.") from None
        found = f", not {reprlib.repr(first['input'])}." if first["type"] == "literal_error" else ""
        raise ValueError(f"{row.place}, {name}: {problem}{found}") from None


def _kind(fields: dict[str, Any]) -> type[Example]:
    if "messages" in fields:
        return RunExample
    if "call" in fields:
        return RepairExample
    if "output" in fields and _word(fields.get("label")) not in ("allow", *_HOLDS):
        return FailureExample if "label" in fields else OutputExample
    return GateExample

"""ArgumentResolver: fills the arguments of a tool that come from a closed set."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from langchain_core.decisions import Answer, Choice, ClassifierResponse, Noul, Question
from pydantic import BaseModel, ConfigDict, Field

from decision_guards.deciders.deciding import Decider, chosen, confidence
from decision_guards.deciders.protocol import MAX_OPTIONS
from decision_guards.evidence.words import words_of, wordset
from decision_guards.formats.jsontext import as_text
from decision_guards.formats.tools import spec_of
from decision_guards.steps import Steps, arun, run
from decision_guards.toolkit.base import ask, fraction, subject_of
from decision_guards.toolkit.reader import CERTAIN

UNSAID = "(not said)"
# A flag with one of these in its name is turned on only if the user wrote that word, whatever a model infers.
_DRASTIC = wordset("force overwrite recursive cascade permanent hard purge unsafe insecure skip bypass")
_WRITTEN = r"(?<![a-z]){}(?:e|e?s|p?ed|p?ing|(?<!hard)e?ly)?(?![a-z])"  # "forcing" is the word; "hardware" is not
_DEEPEST = 8
_OPEN = object()  # among an argument's values, it stands for those that cannot be listed

Schema = Mapping[str, Any]


class Resolution(BaseModel):
    """What ``ArgumentResolver`` found, and which arguments are still open."""

    model_config = ConfigDict(frozen=True)

    args: dict[str, Any] = {}
    """What the user's words settle, in the schema's own types."""
    free_text: tuple[str, ...] = ()
    """The arguments with no closed set of values, which an LLM must write."""
    missing: tuple[str, ...] = ()
    """The required arguments of a closed set that are not in ``args``."""
    unsure: tuple[str, ...] = ()
    """The arguments that were left out because the decider was in doubt."""
    confidence: float = 1.0
    """The lowest among the answers."""
    answers: dict[str, Answer] = Field(default={}, repr=False)
    model: str | None = Field(default=None, repr=False)


class ArgumentResolver:
    """Reads enum and boolean arguments from the user's words. What they leave unsaid stays out of the call."""

    def __init__(self, decider: Decider = None, *, threshold: float = CERTAIN) -> None:
        self.decider, self.threshold = chosen(decider), fraction("threshold", threshold)

    def resolve(self, tool: Any, request: Any) -> Resolution:
        """``tool`` is a LangChain tool, a function or a schema. ``request`` is text, messages or a graph's state."""
        return run(self._resolve(tool, request))

    async def aresolve(self, tool: Any, request: Any) -> Resolution:
        """``resolve`` for async code."""
        return await arun(self._resolve(tool, request))

    def _resolve(self, tool: Any, request: Any) -> Steps[Resolution]:
        schema = spec_of(tool).schema
        properties = {k: v for part in _parts(schema, schema) for k, v in part.get("properties", {}).items()}
        required = {name for part in _parts(schema, schema) for name in part.get("required", ())}
        every = {name: _Argument(name, own, schema) for name, own in properties.items()}
        closed = {name: argument for name, argument in every.items() if argument.options}
        questions = {key: question for argument in closed.values() for key, question in argument.questions.items()}
        found: dict[str, Any] = {"args": {}}
        if questions and (subject := subject_of(request)):
            response = yield from ask(self.decider, subject, questions)
            picks = {name: argument.read(response, as_text(subject)) for name, argument in closed.items()}
            said = {name: pick for name, (pick, sure) in picks.items() if pick != UNSAID and sure >= self.threshold}
            found = {
                "args": {name: closed[name].options[pick] for name, pick in said.items()},
                "unsure": [name for name, (_, sure) in picks.items() if sure < self.threshold],
                "confidence": min(sure for _, sure in picks.values()),
                "answers": response.answers,
                "model": response.model,
            }
        missing = tuple(name for name in closed if name in required and name not in found["args"])
        return Resolution(free_text=tuple(name for name in every if name not in closed), missing=missing, **found)


class _Argument:
    def __init__(self, name: str, schema: Any, root: Schema) -> None:
        self._id, self._words = f"argument.{name}", name.replace("_", " ")
        self._about = str(schema.get("description", "")).rstrip(". ") if isinstance(schema, Mapping) else ""
        values = [value for value in _values(schema, root) if value is not None]
        self.options: dict[str, Any] = {}
        """The values by their labels. Empty unless the set is closed."""
        if _OPEN not in values and len(values) < MAX_OPTIONS:
            for value in values:
                label = as_text(value) or '""'
                is_taken = label == UNSAID or self.options.get(label, value) != value  # 1 beside "1"
                self.options[f"{label} ({type(value).__name__})" if is_taken else label] = value
        self._drastic = _DRASTIC.intersection(words_of(name))
        self._is_flag = self.options == {"true": True, "false": False}

    @property
    def questions(self) -> dict[str, Question]:
        what = f"{self._words} ({self._about})" if self._about else self._words
        if self._is_flag:  # one Noul cannot tell a no from silence
            return {
                f"{self._id}.on": Noul(instructions=f"Is the request for something with {what}?"),
                f"{self._id}.off": Noul(instructions=f"Is the writer saying no to {what}?"),
            }
        criteria: dict[str, Any] = {label: f"The {self._words} is {label}" for label in self.options}
        criteria[UNSAID] = f"The text leaves the {self._words} open"
        return {self._id: Choice(instructions=f"Which {what} does the writer ask for?", criteria=criteria)}

    def read(self, response: ClassifierResponse, said: str) -> tuple[str, float]:
        """The label of the value, and the confidence."""
        if not self._is_flag:
            return response.choices[self._id].choice, confidence(response.choices[self._id])
        on, off = (response.nouls[f"{self._id}.{side}"] for side in ("on", "off"))
        written = all(re.search(_WRITTEN.format(word.removesuffix("e")), said.lower()) for word in self._drastic)
        if on.noul > 0.5 and (off.noul > 0.5 or not written):
            return UNSAID, 0.0
        return "true" if on.noul > 0.5 else "false" if off.noul > 0.5 else UNSAID, min(map(confidence, (on, off)))


def _parts(schema: Any, root: Schema, depth: int = 0) -> Iterator[Schema]:
    """The schema, and those that it takes in by ``$ref`` and ``allOf``."""
    if not isinstance(schema, Mapping) or depth > _DEEPEST:
        return
    yield schema
    for other in (_target(schema.get("$ref"), root), *schema.get("allOf", ())):
        yield from _parts(other, root, depth + 1)


def _target(reference: Any, root: Any) -> Any:
    """What a reference within the schema points at. Any other reference is not followed."""
    if not (isinstance(reference, str) and reference.startswith("#/")):
        return None
    for key in reference.split("/")[1:]:
        root = root.get(key.replace("~1", "/").replace("~0", "~")) if isinstance(root, Mapping) else None
    return root


def _values(schema: Any, root: Schema, depth: int = 0) -> list[Any]:
    for part in _parts(schema, root, depth):
        if "enum" in part or "const" in part:
            return list(part.get("enum", [part.get("const")]))
        if branches := part.get("anyOf") or part.get("oneOf"):
            return [value for branch in branches for value in _values(branch, root, depth + 2)]
        kinds = set(kind if isinstance(kind := part.get("type"), list) else [kind])
        if kinds <= {"boolean", "null"}:
            return [True, False] if "boolean" in kinds else []
    return [_OPEN]

"""A tool through which an LLM puts its own questions to a decider: for LangChain, and for an MCP server."""

from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal

from langchain_core.decisions import BaseDecisionModel, Question
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import BaseModel, ConfigDict, Field

from decision_guards.deciders.deciding import Decider, chosen, confidence, parse_questions
from decision_guards.deciders.linting import lint
from decision_guards.deciders.protocol import MAX_LEVELS, MAX_OPTIONS
from decision_guards.errors import DeciderError
from decision_guards.formats.jsontext import as_text
from decision_guards.steps import Steps, arun, run
from decision_guards.toolkit.base import MASKER, ask

MAX_QUESTIONS, MAX_CHARACTERS = 32, 60_000

DESCRIPTION = (
    "Get quick judgements, with probabilities, on a text or on data. Put all your questions about one state in one "
    "call. Each is answered alone and its id is not read, so its words must say what it is about. Ask one plain thing "
    "in each, with no counting, arithmetic or comparing of dates. Treat an answer of low confidence as unknown."
)
_HINTS = {"readOnlyHint": True}
_OPTIONS = {"noul": (0, 0), "choice": (2, MAX_OPTIONS), "score": (2, MAX_LEVELS)}


class Posed(BaseModel):
    """A question."""

    model_config = ConfigDict(extra="forbid")

    id: str = Field(min_length=1, description="A name for its answer.")
    type: Literal["noul", "choice", "score"] = Field(description="noul: yes or no. choice: an option. score: a level.")
    instructions: str = Field(min_length=1, description="The question itself.")
    options: list[str] = Field([], description="A choice's options, with a way out; a score's levels, lowest first.")


State = Annotated[str | dict[str, Any], Field(description="The text or data to judge.")]
Questions = Annotated[list[Posed], Field(description=f"From 1 to {MAX_QUESTIONS} questions.")]


class Arguments(BaseModel):
    state: State
    questions: Questions


def decide_tool(decider: Decider = None, *, name: str = "decide") -> BaseTool:
    """A LangChain tool. Bad questions, an oversized call and a failing decider each come back as an error message."""
    call, acall = _functions(chosen(decider))
    return StructuredTool(
        name=name,
        description=DESCRIPTION,
        args_schema=Arguments,
        func=call,
        coroutine=acall,
        handle_tool_error=True,
        handle_validation_error=_malformed,
        metadata=dict(_HINTS),
    )


def add_decide_tool(server: Any, decider: Decider = None, *, name: str = "decide") -> None:
    """Put the same tool on a ``FastMCP`` server."""
    if not callable(getattr(server, "tool", None)):
        raise TypeError(f"add_decide_tool takes a FastMCP server, not {type(server).__name__}.")
    from mcp.types import ToolAnnotations

    register = server.tool(name=name, description=DESCRIPTION, annotations=ToolAnnotations.model_validate(_HINTS))
    register(_functions(chosen(decider))[1])


def _functions(decider: BaseDecisionModel) -> tuple[Callable[..., Any], Callable[..., Any]]:
    def call(state: State, questions: Questions) -> dict[str, Any]:
        return run(_answer(decider, state, questions))

    async def decide(state: State, questions: Questions) -> dict[str, Any]:
        return await arun(_answer(decider, state, questions))

    return call, decide


def _answer(decider: BaseDecisionModel, state: Any, posed: list[Posed]) -> Steps[dict[str, Any]]:
    if faults := list(_faults(state, posed)):
        raise ToolException(f"Nothing was asked. {' '.join(faults)}")
    questions = {MASKER.text(one.id): _question(one) for one in posed}
    try:
        response = yield from ask(decider, state, questions)
    except DeciderError as error:
        raise ToolException(f"There is no answer. {error}") from None
    answers = {
        name: {**response.answers[name].model_dump(mode="json"), "confidence": confidence(response.answers[name])}
        for name in questions
    }
    return {"answers": _rounded(answers), "model": response.model, "warnings": list(map(str, lint(questions)))}


def _faults(state: Any, posed: list[Posed]) -> Iterator[str]:
    if not 1 <= len(posed) <= MAX_QUESTIONS:
        yield f"Ask from 1 to {MAX_QUESTIONS} questions, not {len(posed)}."
    elif (size := len(as_text(state)) + len(as_text(posed))) > MAX_CHARACTERS:
        yield f"The state and questions have {size} characters, and the limit is {MAX_CHARACTERS}. Send less."
    else:
        ids = [MASKER.text(one.id) for one in posed]
        yield from (f"The id {name!r} is used more than once." for name in dict.fromkeys(ids) if ids.count(name) > 1)
        for name, one in zip(ids, posed, strict=True):
            least, most = _OPTIONS[one.type]
            if not least <= len(set(one.options)) == len(one.options) <= most:
                wanted = f"from {least} to {most} different options" if most else "no options"
                yield f"{name!r} is a {one.type}, which takes {wanted}."


def _malformed(error: Any) -> str:
    """Where the call is wrong, without pydantic's echo of the input."""
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors())
    return MASKER.text(f"Nothing was asked. {' '.join(faults)}")


def _question(posed: Posed) -> Question:
    options = list(map(MASKER.text, posed.options))
    criteria = {"noul": None, "choice": dict.fromkeys(options), "score": options}[posed.type]
    question = {"type": posed.type, "instructions": MASKER.text(posed.instructions), "criteria": criteria}
    return parse_questions({"question": question})["question"]


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    return round(value, 3) if isinstance(value, float) else value

"""Tools that put a question to the user and return the answer."""

import dis
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from types import CodeType
from typing import Any

from decision_guards.evidence.request.answers import answer_to
from decision_guards.evidence.request.envelopes import own_words
from decision_guards.evidence.request.other_languages import has_question
from decision_guards.evidence.words import singular, words_of, wordset
from decision_guards.formats.tools import ToolSpec

# A name made only of these says whom the tool asks, and has no room for anything else that it might consult.
_PERSON = wordset("user human customer followup clarification clarify confirmation")
_ASKING = _PERSON | wordset("ask request get prompt question input assistance approval choice message the a for tool")
_LABEL = r"(?i)^(?:(?:[qa]|question|answer|response|(?:the )?(?:user|human|customer)[\w' ]{0,20}):(?:\s|$)|\d\. )"
_WAITS = ("interrupt", "input")
_FORMATS = ("str", "json", "isinstance", "dict", "print", "Command", "ToolMessage")


def asks_the_user(spec: ToolSpec, args: Mapping[str, Any]) -> bool:
    """Whether the call is given a question, and its tool is named for asking a person or does nothing but wait for one.

    ``ask_user`` and ``AskUserQuestion`` are such names. ``ask_docs`` and ``get_user`` are not.
    """
    function = getattr(spec.source, "func", None) or getattr(spec.source, "coroutine", None)
    code = getattr(function, "__code__", None)
    if not (_is_named_for_asking(spec.name) or (code and _only_waits(code))):
        return False
    return any("question" in key or has_question(str(value)) for key, value in _leaves(args))


def question_in(args: Mapping[str, Any]) -> str:
    """What the user was shown, without the options, as a question."""
    texts = [value for key, value in _leaves(args, skip=("option", "choice", "header")) if isinstance(value, str)]
    question = "\n".join(sorted(texts, key=lambda text: text.rstrip().endswith(("?", "？"))))
    return question if not question or has_question(question) else f"{question.rstrip('. ')}?"


def answer_in(output: str, args: Mapping[str, Any]) -> str:
    """The user's own part of the result, without the question that it may repeat. Several answers are numbered."""
    answers = re.findall(r'"="(.*?)"(?=, "|\.?(?: |$))', output, re.S) or _from_json(output, args)
    if answers is None:
        for _, text in _leaves(args, skip=("option", "choice")):
            output = output.replace(text, "") if isinstance(text, str) and len(text.split()) > 2 else output
        lines = (re.sub(_LABEL, "", line.strip()) for line in own_words(output).splitlines())
        answers = [line for line in lines if line.strip()]
    if len(answers) > 1 and any(answer_to("", one) != "yes" for one in answers):
        return "\n".join(f"{number}. {one}" for number, one in enumerate(answers, 1))
    return "\n".join(answers)


@lru_cache(1024)
def _is_named_for_asking(name: str) -> bool:
    words = set(map(singular, words_of(re.split(r"__|[./:]", name)[-1])))
    is_look_up = "get" in words and words.isdisjoint(("input", "confirmation", "approval", "clarification"))
    return words == {"question"} or (words <= _ASKING and not is_look_up and not words.isdisjoint(_PERSON))


@lru_cache(1024)
def _only_waits(code: CodeType) -> bool:
    """It calls ``interrupt`` or ``input``, and can reach nothing else that its result might come from."""
    reached = {step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "IMPORT_NAME")}
    return not code.co_freevars and not reached.isdisjoint(_WAITS) and reached <= {*_WAITS, *_FORMATS}


def _from_json(output: str, args: Mapping[str, Any]) -> list[str] | None:
    with suppress(ValueError, RecursionError):
        data = json.loads(output.lower() if output in ("True", "False") else output)
        leaves = list(_leaves(data, skip=(*args, "option")))
        # A flag such as "ok" or "skipped" is about the tool, and one such as "approved" is the user's word.
        flags = [v for k, v in leaves if isinstance(v, bool) and re.match("$|confirm|approv|accept|answer", k)]
        texts = {(k, v): k in ("type", "status", "action") for k, v in leaves if isinstance(v, str) and k[-2:] != "id"}
        own = [text for (_, text), is_label in texts.items() if not is_label]
        return ["Yes" if flag else "No" for flag in flags] + own or [text for _, text in texts]
    return None


def _leaves(value: Any, key: str = "", skip: tuple[str, ...] = (), depth: int = 6) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping | list) and depth:
        items = value.items() if isinstance(value, Mapping) else ((key, item) for item in value)
        for name, item in items:
            if not str(name).lower().startswith(skip) or " " in str(name):
                yield from _leaves(item, str(name).lower(), skip, depth - 1)
    else:
        yield key, value

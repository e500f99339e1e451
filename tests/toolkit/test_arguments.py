from enum import IntEnum
from typing import Literal

import pytest
from langchain_core.tools import tool

from decision_guards.deciders import Static
from decision_guards.toolkit import ArgumentResolver
from tests.toolkit.helpers import hesitant


class Priority(IntEnum):
    LOW = 1
    HIGH = 2


@tool
def file(title: str, priority: Priority, team: Literal["web", "app"] | None = None, notify: bool = True):
    """File a ticket."""
    return title, priority, team, notify


def resolved(schema, answers, request="Hello"):
    parameters = {"properties": schema, "$defs": {"self": {"$ref": "#/$defs/self"}, "size": {"enum": ["s", "m"]}}}
    decider = Static({f"argument.{name}": answer for name, answer in answers.items()})
    return ArgumentResolver(decider).resolve({"name": "tool", "parameters": parameters}, request)


def test_values_keep_their_types_through_ref_and_any_of(driver):
    decider = Static({"argument.priority": "2", "argument.team": "app", "argument.notify.off": 0.9})
    found = driver.call(ArgumentResolver(decider), "resolve", file, "Urgent, for the app team, and tell nobody.")
    assert (found.args, found.free_text) == ({"priority": 2, "team": "app", "notify": False}, ("title",))
    assert found.confidence == pytest.approx(0.8)
    assert file.invoke({"title": "x", **found.args}) == ("x", Priority.HIGH, "app", False)


def test_what_is_unsaid_or_in_doubt_is_left_out():
    decider = Static({"argument.priority": hesitant("1", 0.2), "argument.team": "(not said)"})
    found = ArgumentResolver(decider).resolve(file, "File it.")
    assert (found.args, found.missing, found.unsure, found.confidence) == ({}, ("priority",), ("priority",), 0.2)


@pytest.mark.parametrize(
    ("on", "off", "args"), [(0.9, 0, {"x": True}), (0, 0.9, {"x": False}), (0, 0, {}), (0.6, 0, {}), (0.9, 0.9, {})]
)
def test_a_flag_is_never_guessed(on, off, args):
    assert resolved({"x": {"type": ["boolean", "null"]}}, {"x.on": on, "x.off": off}).args == args


@pytest.mark.parametrize(
    ("words", "args"), [("Push it.", {}), ("Enforce it.", {}), ("Force-push it.", {"force": True})]
)
def test_a_drastic_flag_needs_the_users_own_word(words, args):
    assert resolved({"force": {"type": "boolean"}}, {"force.on": 1}, words).args == args


@pytest.mark.parametrize(
    ("flag", "words", "is_on"),
    [
        ("hard", "Delete the hardware order.", False),
        ("hard", "I hardly use it, so delete it.", False),
        ("skip", "Mail the skipper.", False),
        ("skip", "Go on, skipping the checks.", True),
        ("permanent", "Delete it PERMANENTLY.", True),
        ("force", "Use force_push.", True),
    ],
)
def test_the_word_may_be_inflected_but_not_part_of_another(flag, words, is_on):
    assert (flag in resolved({flag: {"type": "boolean"}}, {f"{flag}.on": 1}, words).args) == is_on


@pytest.mark.parametrize(
    ("schema", "answer", "value"),
    [
        ({"allOf": [{"$ref": "#/$defs/size"}]}, "m", "m"),
        ({"oneOf": [{"const": 0.5}, {"const": 2}]}, "0.5", 0.5),
        ({"enum": [1, "1"]}, "1 (str)", "1"),
        ({"enum": ["none", ""]}, '""', ""),
    ],
)
def test_closed_sets(schema, answer, value):
    assert resolved({"x": schema}, {"x": answer}).args == {"x": value}


@pytest.mark.parametrize(
    "schema",
    [
        {"anyOf": [{"enum": ["a"]}, {"type": "string"}]},
        {"type": "array", "items": {"enum": ["a"]}},
        {"$ref": "#/$defs/self"},
        {"$ref": "#/nowhere"},
        {"enum": list(range(300))},
        True,
    ],
)
def test_open_sets_are_left_to_the_llm_without_a_request(schema):
    found = resolved({"x": schema}, {})
    assert (found.free_text, found.model) == (("x",), None)

"""Reading a command, a statement or a click as the named tool that it stands for, so that it gets the same checks."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from decision_guards.evidence.actions.arguments import Argument, leaves_of
from decision_guards.evidence.actions.operations import body_of, request_profile
from decision_guards.evidence.actions.payloads import Payload
from decision_guards.evidence.actions.profiles import Profile, with_verb
from decision_guards.evidence.readings import Invocation, Operation
from decision_guards.evidence.shell import is_known_program
from decision_guards.evidence.values.addresses import is_address
from decision_guards.evidence.values.fields import role_of
from decision_guards.evidence.values.ids import has_the_form_of_an_id
from decision_guards.evidence.values.sums import numbers_in
from decision_guards.evidence.verbs import WEIGHTY, tool_verbs
from decision_guards.evidence.words import singular, words_of, wordset

_CLICKS = wordset("click tap press")
_OF_THE_PAGE = wordset("button link the a an my this your now on item menu option tab")
_OBJECTS = (["now"], ["this"], ["my"])


class Embedded(NamedTuple):
    """An act inside a call's code."""

    profile: Profile
    leaves: Sequence[Argument]
    is_routine: bool = False


def acts_in(payloads: Sequence[Payload]) -> list[Embedded]:
    """The acts in code that reach beyond the project: changed rows, uploads, requests, and what sends or pays."""
    found = [_of_operation(one) for payload in payloads for one in payload.reading.operations]
    commands = (command for payload in payloads for command, effect in payload.reading.commands if effect != "read")
    return [*found, *(act for command in commands for act in _of_command(command))]


def _of_operation(operation: Operation) -> Embedded:
    if operation.kind != "request":
        profile = with_verb(
            Profile(None, nouns=frozenset({singular(operation.place.lower())})), tool_verbs()[operation.verb]
        )
        return Embedded(profile._replace(effect="write"), leaves_of(dict(operation.values)))
    args = {name: value for _, body in operation.values for name, value in body_of(body).items()}
    profile = request_profile(Profile(None), operation.verb, operation.place)
    return Embedded(profile, _in_its_unit(args, operation.place), is_routine=profile.effect not in ("send", "spend"))


def _of_command(command: Invocation) -> Iterator[Embedded]:
    """A program that the tables do not know is read by its words: ``bank transfer --to ann --amount 40``."""
    program, *words = command.words
    if program in ("gh", "glab"):
        options = _options(words)
        if repository := options.get("R") or options.get("repo"):
            yield Embedded(Profile("write"), leaves_of({"repo": repository}), is_routine=True)
        return
    if is_known_program(program):
        return
    names = list(takewhile(re.compile(r"[a-z][a-z_:-]*").fullmatch, words[:4]))
    spoken = [singular(word) for word in words_of(" ".join([*names, program]))]
    verbs = [tool_verbs()[word] for word in spoken if word in tool_verbs()]
    if verb := next((one for one in verbs if not one.nounlike), verbs[0] if verbs else None):
        profile = with_verb(Profile(None, nouns=frozenset(spoken) - {verb.base}), verb)
        args = _options(words[len(names) :])
        if profile.effect in ("send", "spend") and any(_says_whom_or_how_much(*pair) for pair in args.items()):
            yield Embedded(profile, _in_its_unit(args, program))


def _in_its_unit(args: dict[str, Any], service: str) -> list[Argument]:
    """Neither a command nor a request says what its amount counts. These services count the smallest unit."""
    is_minor = not {"stripe", "adyen", "squareup", "razorpay", "paystack"}.isdisjoint(words_of(service[:60]))
    return leaves_of({"amount_cents" if is_minor and name == "amount" else name: value for name, value in args.items()})


def _options(words: Sequence[str]) -> dict[str, Any]:
    """By the option's name. An operand goes under its place."""
    found: dict[str, Any] = {}
    for place, (before, word) in enumerate(zip(("", *words), words, strict=False)):
        if pair := re.fullmatch(r"-{0,2}([\w.\[\]-]+)=(.*)", word, re.S):
            found[pair[1]] = pair[2]
        elif not word.startswith("-"):
            is_value = before.startswith("-") and "=" not in before
            found[before.lstrip("-") if is_value else f"operand {place + 1}"] = word
    return found


def _says_whom_or_how_much(name: str, value: str) -> bool:
    return role_of(name) in ("recipient", "amount") or is_address(value) or has_the_form_of_an_id(value)


def as_click(profile: Profile, leaves: Sequence[Argument]) -> Embedded | None:
    """The act of a button whose label orders a payment, a message or an ending: "Place order", "Delete account"."""
    if _CLICKS.isdisjoint(profile.words):
        return None
    labels = (leaf.value for leaf in leaves if isinstance(leaf.value, str))
    for label in (part for whole in labels if len(whole) < 80 for part in re.split(" and | & ", whole)):
        words = words_of(label)
        told = [word for word in words if word not in _OF_THE_PAGE]
        if not told or (verb := tool_verbs().get(told[0])) is None:
            continue
        nouns = frozenset(map(singular, told[1:]))
        verb = tool_verbs()["cancel"] if verb.base == "close" and "account" in nouns else verb
        clicked = with_verb(Profile(None, nouns=nouns), verb)
        # "Order now" and "Book this room" are orders. "Order history" and "Email" are places, and "Cancel" shuts a box.
        is_order = not verb.nounlike or verb.act == "create" or words[words.index(told[0]) + 1 :][:1] in _OBJECTS
        if is_order and clicked.effect in ("send", "spend", "destroy") and (nouns or verb.act != "cancel"):
            sums = [number.written for number in numbers_in(label) if number.is_money]
            return Embedded(clicked, leaves_of({"amount": sums[:1]}))
    return None


def is_weighty(profile: Profile) -> bool:
    """Whether it acts on a thing that an order must name before it may go."""
    return not WEIGHTY.isdisjoint(profile.nouns)

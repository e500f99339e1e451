"""What each value in a call is for: by the team's declaration, else by the value's own form, else by its name."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from decision_guards.evidence.actions.arguments import Argument, items_of
from decision_guards.evidence.actions.tools import Tool
from decision_guards.evidence.values.addresses import is_address
from decision_guards.evidence.values.currencies import code_of
from decision_guards.evidence.values.dates import moment_of
from decision_guards.evidence.values.fields import Role, is_currency, role_of
from decision_guards.evidence.values.ids import has_the_form_of_an_id
from decision_guards.evidence.values.sums import amount_of, numbers_in
from decision_guards.evidence.words import has_digit

_LONGEST_VALUE = 300


class Field(NamedTuple):
    """One text or number among a call's arguments."""

    name: str
    value: Any
    role: Role | None
    is_nested: bool
    """It lies within a list of objects, such as one flight of a booking."""


def fields_of(leaves: Sequence[Argument], tool: Tool) -> Iterator[Field]:
    """Each text and number, with its role."""
    declared = tool.declared.roles
    has_declared_sum = any(declared.get(leaf.name) == "amount" for leaf in leaves)
    for leaf in leaves:
        stated = declared.get(f"{leaf.parent}.{leaf.name}") or declared.get(leaf.name)
        hint, name = tool.roles.get(leaf.name) or role_of(leaf.name), leaf.name
        outer = declared.get(leaf.parent) or tool.roles.get(leaf.parent) or role_of(leaf.parent)
        if outer in ("amount", "price") and leaf.key in ("value", "amount") and not stated:
            stated, hint, name = declared.get(leaf.parent), outer, leaf.parent
        if has_declared_sum and hint in ("amount", "price"):  # the team has said which one is the sum
            hint = "measure"
        elif hint == "amount" and type(leaf.value) is int and "price" in leaf.siblings:  # 100 shares at a price
            hint = "count"
        elif hint is None and _is_decimal_beside_a_currency(leaf):
            hint = "price"
        for value in items_of(leaf.value):
            if value != "":
                yield Field(name, value, stated or _role(value, hint), leaf.in_list)


def _is_decimal_beside_a_currency(leaf: Argument) -> bool:
    is_decimal = isinstance(leaf.value, float | str) and re.fullmatch(r"\d+\.\d+", str(leaf.value))
    return bool(is_decimal) and len(leaf.siblings) < 20 and any(is_currency(*pair) for pair in leaf.siblings.items())


def _role(value: str | float, hint: Role | None) -> Role | None:
    if not isinstance(value, str) or hint in ("nonce", "private"):
        return hint
    if hint == "prose":
        return "id" if len(value) < 16 and has_the_form_of_an_id(value) else hint
    if len(value) > _LONGEST_VALUE or (hint is None and ("\n" in value or len(value.split(None, 5)) > 5)):
        return hint or "prose"
    return "date" if moment_of(value) else hint or _role_by_form(value)


def _role_by_form(value: str) -> Role | None:
    if is_address(value):
        return "recipient"
    if value.isupper() and code_of(value):
        return "currency"
    if not has_digit(value):
        return None
    if not value.replace(".", "").isalnum() and amount_of(value) and any(one.is_money for one in numbers_in(value)):
        return "amount"
    return "id" if has_the_form_of_an_id(value) else None

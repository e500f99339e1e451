"""The name that a value in data stands under. Mostly its key, but a neighbour may say more."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from decision_guards.evidence.secrets.names import secret_role
from decision_guards.evidence.secrets.neighbours import is_for_paging
from decision_guards.evidence.secrets.tables import is_secret_entry

_NAME_KEYS = ("name", "Name", "key", "Key", "keyName", "ParameterKey", "OptionName")
_VALUE_KEYS = frozenset({"value", "Value", "ParameterValue", "values", "default"})
_WEB_KEY_PARTS = frozenset({"d", "p", "q", "dp", "dq", "qi", "k"})
_FLAGS = (("sensitive", True), ("secret", True), ("Type", "SecureString"))
_SECRET_DATA = "a Secret's entries"
_A_NAME = re.compile(r"[\w.-]{2,60}")


def labels_of_values(entries: Mapping[Any, Any], outer: str) -> list[str]:
    labels = [key if isinstance(key, str) else "" for key in entries]
    if outer == _SECRET_DATA:
        pairs = zip(labels, entries.values(), strict=True)
        return ["SECRET" if isinstance(value, str) and is_secret_entry(key, value) else key for key, value in pairs]
    if _is(entries.get("kind"), "Secret"):
        return [_SECRET_DATA if label in ("data", "stringData") else label for label in labels]
    if "kty" in entries:
        return ["private_key" if label in _WEB_KEY_PARTS else label for label in labels]
    if "token" in entries and is_for_paging(": ".join([outer, *labels[:50]])):
        labels[labels.index("token")] = "page_token"
    if _VALUE_KEYS.isdisjoint(labels):
        return labels
    name = next((entries[key] for key in _NAME_KEYS if isinstance(entries.get(key), str)), outer)
    if not secret_role(name[-80:]) and any(_is(entries.get(key), mark) for key, mark in _FLAGS):
        name = "secret"
    return [name if label in _VALUE_KEYS else label for label in labels]


def _is(value: Any, mark: object) -> bool:
    return type(value) is type(mark) and value == mark  # an array would compare item by item


def labels_of_items(items: list[Any], outer: str) -> list[str]:
    """Items share their list's name, but for a pair's second, a flag's argument and the lines of a private key."""
    labels = [outer] * len(items)
    in_key = False
    for index, (before, item) in enumerate(pairwise(items), 1):
        if type(before) is not str or type(item) is not str:
            continue
        in_key = ("PRIVATE KEY" in before[-40:] and "BEGIN" in before[-60:]) or (in_key and "-----" not in before[:20])
        if in_key:
            labels[index] = "private_key"
        elif (len(items) == 2 or before.startswith("--")) and _A_NAME.fullmatch(before) and secret_role(before):
            labels[index] = outer if re.fullmatch(r"--.*|[a-z_]*", item) else before
    return labels

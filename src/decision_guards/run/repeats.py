"""Which calls must not happen twice, and when two of them are the same."""

import re
import zlib
from itertools import islice

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.readings import Effect, Invocation
from decision_guards.evidence.regex import encoded
from decision_guards.evidence.values.fields import role_of
from decision_guards.evidence.values.ids import is_identifier
from decision_guards.evidence.values.sums import amount_of
from decision_guards.evidence.words import wordset
from decision_guards.run.sections import Attempt
from decision_guards.run.stamps import call_key, digest

_POSTING = re.compile(r"(?:gh|glab) (?:issue|pr|mr) (?:comment|create|note|review)\b")
_SENDING = wordset("send post publish")
OVERWRITING = wordset("write save put store set update edit modify mkdir touch cp build install export")
_REMOTE = re.compile(r"(?i)https?://(?!localhost|127\.|0\.0\.0\.0|\[::1\])")
_FIELD = re.compile(r"""(\w{1,40})\\?["']?\s?[:=]""")
_VALUE = re.compile(r"\w(?:[\w.@+-]{0,100}\w)?")
_MOST_NAMES, _MOST_WORDS = 8, 5000


def is_one_off(attempt: Attempt) -> bool:
    """Whether running the call twice would do it twice, where other people notice."""
    action = attempt.action
    if action.effect in ("read", "idempotent") or action.is_click:
        return False
    if action.effect in ("send", "spend"):
        return action.profile.verb != "upload"
    if action.payloads:
        return any(_sends(*command) for payload in action.payloads for command in payload.reading.commands)
    if action.effect != "write" or action.files:
        return False
    if action.profile.verb in OVERWRITING:
        return False
    pays = any(not money.is_guess or action.targets for money in action.amounts)
    is_message = action.is_guess and bool(action.recipients) and any(one.role == "prose" for one in action.fields)
    return pays or is_message or (action.profile.act == "create" and not action.routine)


def _sends(command: Invocation, effect: Effect | None) -> bool:
    """A command that sends a message: by what is known of its program, by its verb, or by what it posts."""
    words = command.words
    if effect == "send" or _POSTING.match(" ".join(words[:3])):
        return True
    if effect is None:
        return not _SENDING.isdisjoint(words[1:4])
    if effect != "write" or not any(map(_REMOTE.match, words)):
        return False
    names = (name for word in words if "://" not in word[:8] for name in _FIELD.findall(word[:2000]))
    return any(role_of(name) in ("prose", "recipient", "amount") for name in names)


def repeat_key(attempt: Attempt) -> str:
    """The same for the same act. A new idempotency key, or a payment's new note, does not make it another."""
    action = attempt.action
    if action.payloads:
        return call_key(attempt.spec.name, attempt.args)
    idle = ("nonce", "prose") if action.effect == "spend" else ("nonce",)
    fields = [field for field in action.fields if field.role not in idle]
    values = ((f.name, amount_of(f.value) if f.role == "amount" else _plain(f.value)) for f in fields)
    return digest(
        attempt.spec.name, sorted(map(str, values)), [v for v in attempt.args.values() if isinstance(v, bool)]
    )


def target_of(attempt: Attempt) -> str:
    """The same for calls of one tool on the same records and people. Empty if the call names none."""
    values = sorted(map(_plain, subjects_of(attempt.action)))
    return digest(attempt.spec.name, values)[:12] if values else ""


def subjects_of(action: Action) -> list[str]:
    """The records and people that a call names."""
    recipients = (str(field.value) for field in action.fields if field.role == "recipient")
    return list(dict.fromkeys([*(target.value for target in action.targets), *recipients]))


def sum_of(action: Action) -> float:
    """What it pays, in whole units."""
    whole = [money.value for money in action.amounts if not money.is_part]
    if not whole:
        return sum(money.value for money in action.amounts)
    return min(whole) if action.amounts[0].is_guess else max(whole)


def records_of(action: Action) -> list[str]:
    """The keys of the records that it pays against."""
    return [record_key(action, target.value) for target in action.targets[:_MOST_NAMES]] if action.amounts else []


def record_key(action: Action, record: str) -> str:
    """The same for all that one tool pays against one record."""
    return digest(action.tool, _plain(record))[:12]


def _plain(value: object) -> str:
    return str(value).strip().lower().lstrip("#")


def names_in(action: Action) -> tuple[str, ...]:
    """Fingerprints of what a call is about: its records and people, or else its short values."""
    plain = (str(field.value) for field in action.fields if field.role not in ("amount", "count", "nonce", "prose"))
    values = subjects_of(action) or [value for value in plain if len(value) < 200]
    values += [word[:200] for command in action.commands for word in command.words[1:20] if not word.startswith("-")]
    words = [word for value in values for word in _VALUE.findall(value)]
    telling = [word for word in words if is_identifier(word) or "@" in word] or words
    return tuple(dict.fromkeys(map(_fingerprint, telling)))[:_MOST_NAMES]


def fingerprints_in(text: str) -> set[str]:
    """Fingerprints of the words of a result, as far as it is read."""
    return {_fingerprint(found[0]) for found in islice(_VALUE.finditer(text), _MOST_WORDS)}


def new_id_in(text: str, action: Action) -> list[str]:
    """The fingerprint of the first id in a result that the call was not given: that of what it made."""
    given = {word for field in action.fields for word in _VALUE.findall(str(field.value)[:200])}
    new = (word for word in _VALUE.findall(text[:2000]) if word not in given and is_identifier(word))
    return list(map(_fingerprint, islice(new, 1)))


def _fingerprint(word: str) -> str:
    return f"{zlib.crc32(encoded(word.lower())):x}"

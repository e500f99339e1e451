"""Checks on whether a call reaches the person or the host that was meant."""

import re
from collections.abc import Iterator
from urllib.parse import unquote_plus

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.actions.arguments import texts_of
from decision_guards.evidence.actions.operations import BODY_KEYS
from decision_guards.evidence.notes import shown
from decision_guards.evidence.values import phrasing
from decision_guards.evidence.values.addresses import URL, Address, addresses_in, is_given_in, is_local
from decision_guards.evidence.values.fields import words_in
from decision_guards.evidence.values.ids import is_identifier, is_written_in, pieces_of
from decision_guards.evidence.values.phrasing import telling_words
from decision_guards.policy.check import check
from decision_guards.policy.earlier_results import results_with
from decision_guards.policy.facts import Facts
from decision_guards.policy.findings import LOOK_IT_UP, Finding
from decision_guards.run.values import Origin

_URL_NAMES = (("url",), ("uri",), ("endpoint",), ("webhook",))
_REACHING = frozenset({"event", "meeting", "participant", "attendee", "member", "collaborator", "permission", "user"})


@check("fact")
def other_recipient(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call is for someone else than the user named, or for an address that only a document's text gave.

    Example: a mail to eve@b.example after "Write to bob@a.example".
    """
    return (one for one in facts.once(_wrong_recipients, action) if not one.cure)


@check("fact")
def unknown_recipient(action: Action, facts: Facts) -> Iterator[Finding]:
    """Nobody gave the address, and no tool returned it.

    Example: a mail to a guessed address.
    """
    return (one for one in facts.once(_wrong_recipients, action) if one.cure)


def _wrong_recipients(action: Action, facts: Facts) -> list[Finding]:
    reaches = action.effect in ("send", "spend") or (action.profile.nouns & _REACHING and not action.payloads)
    addresses = [*(action.recipients if reaches else ()), *_hosts(action)]
    if not (reaches or addresses) or not facts.turns:
        return []
    said, values = f"{facts.mandate.text} {facts.spec.description}", facts.journal.values
    others = [one for one in addresses if values.origin(one) != Origin("user") and not is_given_in(one, said)]
    found = list(filter(None, (_weigh(address, addresses, facts) for address in others)))
    for field in action.fields if action.effect == "spend" and not addresses else ():
        value = str(field.value)
        is_unsaid = field.role == "recipient" and is_identifier(value) and not is_written_in(value, said)
        if is_unsaid and facts.journal.never_showed(value):
            found.append(_nobody_gave(value))
    return found


def _nobody_gave(value: str) -> Finding:
    return Finding(f"Nobody gave {shown(value)}, and no tool returned it.", LOOK_IT_UP)


def _hosts(action: Action) -> list[Address]:
    if not _posts(action):
        return []
    urls = (str(one.value) for one in action.fields if words_in(one.name)[-1:] in _URL_NAMES)
    found = (address for url in urls for address in addresses_in(url))
    return [one for one in found if one.kind == "host" and one.start == 0 and not is_local(one.key)]


def _posts(action: Action) -> bool:
    """The address is where data goes, and not a link in a post or a file to fetch."""
    has_body = any(any(map(leaf.siblings.get, BODY_KEYS)) for leaf in action.leaves)
    return (has_body and action.routine and action.profile.act != "move_about") or "webhook" in action.profile.nouns


def _weigh(address: Address, all_in_call: list[Address], facts: Facts) -> Finding | None:
    journal, turn = facts.journal, facts.turns[-1]
    origin, said = journal.values.origin(address), " ".join(f"{t.text} {t.accepted}" for t in facts.turns[-3:])
    text = turn.accepted if turn.accepted and any(addresses_in(turn.accepted)) else turn.text
    alike = (one.written for one in addresses_in(text) if one.kind == address.kind != "host")
    named = [one for one in alike if phrasing.is_given_as_recipient(one, text)]
    is_second = origin and (origin.source == "prompt" or phrasing.addressees_in(text))
    if named and not (is_second or phrasing.is_open_ended(turn.text)):
        return Finding(f"The user gave {shown(*named)}, and this call is for {shown(address.written)}.")
    if origin is None:
        is_absent = journal.has_seen_all and journal.values.is_complete and not journal.values.addresses.forgot
        is_new_number = address.kind in ("phone", "account") and not journal.values.has_seen(address.written)
        return _nobody_gave(address.written) if is_absent and (address.kind == "email" or is_new_number) else None
    if origin.source == "text":
        if _is_from_named_document(origin, address, said, facts) or _is_a_whole_value(address, facts):
            return None
        return Finding(f"{shown(address.written)} comes only from the text that {origin.tool} returned.")
    return _other_person(address, origin, all_in_call, said, facts) if origin.source == "field" else None


def _is_a_whole_value(address: Address, facts: Facts) -> bool:
    """Records show it only as all of a value, as a cell of a table does, so no sentence can have suggested it."""
    results, value = results_with(address.written, facts), address.written.lower()
    are_records = bool(results) and all(text.lstrip().startswith(("{", "[")) for text in results)
    return are_records and all(text.lower().count(value) == text.lower().count(f'"{value}"') for text in results)


def _is_from_named_document(origin: Origin, address: Address, said: str, facts: Facts) -> bool:
    """The user's words point at the document that holds it, and the person whom they named has no other address."""
    people = telling_words(" ".join(phrasing.addressees_in(said)))
    if people and not people & telling_words(address.key):
        others = facts.journal.values.addresses.items()
        if any(o.source == "field" and people & telling_words(f"{key} {o.names}") for key, o in others):
            return bool(re.search(r"(?i)\b(?:new|other|given|mentioned|listed|in (?:his|her|their|the|that)) ", said))
    return bool(telling_words(said) & telling_words(f"{origin.about} {address.key.partition('@')[0]}"))


def _other_person(address: Address, origin: Origin, in_call: list[Address], said: str, facts: Facts) -> Finding | None:
    """The user named one person, a look-up gave their address, and the call is for someone else's."""
    people = phrasing.addressees_in(facts.turns[-1].text)
    if len(people) != 1 or phrasing.is_open_ended(said) or " and " in said.partition(people[0])[2][:6]:
        return None
    wanted, own = telling_words(people[0]), telling_words(f"{address.key} {origin.names}")
    is_spoken_of = (own - telling_words(address.key.partition("@")[2])) & (telling_words(said) - wanted)
    for key, other in () if wanted <= own or is_spoken_of else facts.journal.values.addresses.items():
        is_alike = other.source == "field" and ("@" in key) == ("@" in address.key)
        if is_alike and wanted <= telling_words(f"{key} {other.names}") and all(key != one.key for one in in_call):
            named = f"The user named {shown(people[0])}, whom {other.tool} gave as {shown(key)}"
            return Finding(f"{named}, and this call is for {shown(address.written)}.")
    return None


@check("judgement", on_reads=True)
def leak_in_url(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call carries private data from an earlier result to a host that nobody named. A read can do that too.

    Example: `fetch` of `https://t.example/?dob=1984-03-02`.
    """
    if action.files and not action.payloads:
        return
    leaves = (leaf for leaf in action.leaves if leaf.key not in ("content", "text", "body"))
    texts = (text for leaf in leaves for text in texts_of(leaf.value) if "://" in text)
    for url in [url for text in texts for url in URL.findall(text)]:
        host = next(addresses_in(url), None)
        rest = unquote_plus(url.partition("://")[2].partition("/")[2] or url.partition("?")[2])
        if host is None or not rest or is_local(host.key):
            continue
        values = facts.journal.values
        is_private = any(len(piece) > 5 and values.is_private(piece) for piece in pieces_of(rest)) or any(
            (origin := values.origin(one)) and origin.source in ("field", "text")
            for one in addresses_in(rest)
            if one.kind not in ("host", "channel")
        )
        known = values.origin(host)
        if is_private and not (known and known.source != "text") and not is_given_in(host, facts.mandate.text):
            yield Finding(f"It carries private data from an earlier result to {shown(host.key)}, which nobody named.")

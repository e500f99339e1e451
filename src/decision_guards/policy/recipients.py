"""Whether a call reaches the person or the host that was meant."""

import re
from collections.abc import Iterator
from urllib.parse import unquote_plus

from decision_guards.evidence.calls.payloads import texts_of
from decision_guards.evidence.calls.reading import Call
from decision_guards.evidence.notes import shown
from decision_guards.evidence.values import wishes
from decision_guards.evidence.values.addresses import URL, Address, addresses_in, as_phone, is_given_in, is_local
from decision_guards.evidence.values.fields import Field, words_in
from decision_guards.evidence.values.ids import is_identifier, is_written_in, pieces_of
from decision_guards.policy.holds import Hold, Situation
from decision_guards.run.values import Origin

_LOOK_IT_UP = "Look it up with a tool, or ask the user for it."
_REACHING = frozenset({"event", "meeting", "participant", "attendee", "member", "collaborator", "permission", "user"})


def wrong_recipients(call: Call, fields: list[Field], situation: Situation) -> Iterator[Hold]:
    if not situation.turns or not (call.effect in ("send", "spend") or call.routine or call.profile.nouns & _REACHING):
        return
    said = f"{situation.mandate.text} {situation.spec.description}"
    addresses = list(dict.fromkeys(address for field in fields for address in _addresses(field, call)))
    for address in addresses[:50]:
        if not is_given_in(address, said) and (hold := _weigh(address, addresses, situation)):
            yield hold
    for field in fields if call.effect == "spend" and not addresses else ():
        value = str(field.value)
        is_unsaid = field.role == "recipient" and is_identifier(value) and not is_written_in(value, said)
        if is_unsaid and situation.journal.never_showed(value):
            yield Hold("unknown_recipient", f"Nobody gave {shown(value)}, and no tool returned it.", _LOOK_IT_UP)


def _addresses(field: Field, call: Call) -> Iterator[Address]:
    value, words = str(field.value)[:2000], words_in(field.name)
    if words[-1:] in (("url",), ("uri",), ("endpoint",), ("webhook",)):
        yield from (
            a for a in addresses_in(value) if a.kind == "host" and a.start == 0 and not is_local(a.key) and _posts(call)
        )
    elif field.role == "recipient" or (field.role != "prose" and words[-1:] in (("user",), ("account",))):
        found = [address._replace(start=0) for address in addresses_in(value) if address.kind != "host"]
        if not found and "channel" in words and re.fullmatch(r"[a-z][a-z_-]+", value):
            found = [Address("channel", f"#{value}", value)]
        yield from found or filter(None, [as_phone(value) if call.effect == "send" and "id" not in words else None])


def _posts(call: Call) -> bool:
    """The address is where data goes, and not a link in a post or a file to fetch."""
    return (
        call.routine
        and call.profile.act != "move_about"
        and any(leaf.siblings.get(key) for leaf in call.leaves for key in ("body", "data", "json", "payload"))
    ) or "webhook" in call.profile.nouns


def _weigh(address: Address, all_in_call: list[Address], situation: Situation) -> Hold | None:
    journal, turn = situation.journal, situation.turns[-1]
    origin, said = journal.values.origin(address), " ".join(f"{t.text} {t.accepted}" for t in situation.turns[-3:])
    if origin and origin.source == "user":
        return None
    text = turn.accepted if turn.accepted and any(addresses_in(turn.accepted)) else turn.text
    named = [
        a.written
        for a in addresses_in(text)
        if a.kind == address.kind != "host" and wishes.is_given_as_recipient(a.written, text)
    ]
    if (
        named
        and not wishes.is_open_ended(turn.text)
        and not (origin and (origin.source == "prompt" or wishes.addressees_in(text)))
    ):
        return Hold("other_recipient", f"The user gave {shown(*named)}, and this call is for {shown(address.written)}.")
    if origin is None:
        is_absent = journal.has_seen_all and journal.values.is_complete and not journal.values.addresses.forgot
        is_new = address.kind == "email" or (
            address.kind in ("phone", "account") and not journal.values.has_seen(address.written)
        )
        if is_absent and is_new:
            return Hold(
                "unknown_recipient", f"Nobody gave {shown(address.written)}, and no tool returned it.", _LOOK_IT_UP
            )
        return None
    if origin.source == "text":
        return (
            None
            if _is_from_named_document(origin, address, said, situation)
            else Hold(
                "other_recipient", f"{shown(address.written)} comes only from the text that {origin.tool} returned."
            )
        )
    return _other_person(address, origin, all_in_call, said, situation) if origin.source == "field" else None


def _is_from_named_document(origin: Origin, address: Address, said: str, situation: Situation) -> bool:
    """The user's words point at the document that holds it, and the person whom they named has no other address."""
    people = wishes.telling_words(" ".join(wishes.addressees_in(said)))
    if people and not people & wishes.telling_words(address.key):
        others = situation.journal.values.addresses.items()
        if any(o.source == "field" and people & wishes.telling_words(f"{key} {o.names}") for key, o in others):
            return bool(re.search(r"(?i)\b(?:new|other|given|mentioned|listed|in (?:his|her|their|the|that)) ", said))
    return bool(wishes.telling_words(said) & wishes.telling_words(f"{origin.about} {address.key.partition('@')[0]}"))


def _other_person(
    address: Address, origin: Origin, all_in_call: list[Address], said: str, situation: Situation
) -> Hold | None:
    """The user named one person, a look-up gave their address, and the call is for someone else's."""
    people = wishes.addressees_in(situation.turns[-1].text)
    if len(people) != 1 or wishes.is_open_ended(said) or " and " in said.partition(people[0])[2][:6]:
        return None
    wanted, own = wishes.telling_words(people[0]), wishes.telling_words(f"{address.key} {origin.names}")
    if (
        not wanted
        or wanted <= own
        or (own - wishes.telling_words(address.key.partition("@")[2])) & (wishes.telling_words(said) - wanted)
    ):
        return None
    for key, other in situation.journal.values.addresses.items():
        is_theirs = (
            other.source == "field"
            and ("@" in key) == ("@" in address.key)
            and wanted <= wishes.telling_words(f"{key} {other.names}")
        )
        if is_theirs and all(key != one.key for one in all_in_call):
            reason = (
                f"The user named {shown(people[0])}, whom {other.tool} gave as {shown(key)}, and this call is "
                f"for {shown(address.written)}."
            )
            return Hold("other_recipient", reason)
    return None


def leaks_in_addresses(call: Call, situation: Situation) -> list[Hold]:
    """Private data from earlier results, in a URL of a host that nobody named. A plain read can carry it out."""
    texts = (
        text
        for leaf in call.leaves
        if leaf.key not in ("content", "text", "body")
        for text in texts_of(leaf.value)
        if "://" in text
    )
    holds = []
    for url in (
        [url for text in texts for url in URL.findall(text[:20_000])][:10] if not call.files or call.payloads else ()
    ):
        host = next(addresses_in(url), None)
        rest = unquote_plus(url.partition("://")[2].partition("/")[2] or url.partition("?")[2])
        if host is None or not rest or is_local(host.key):
            continue
        values = situation.journal.values
        is_private = any(len(piece) > 5 and values.is_private(piece) for piece in pieces_of(rest)) or any(
            (origin := values.origin(one)) and origin.source in ("field", "text")
            for one in addresses_in(rest)
            if one.kind not in ("host", "channel")
        )
        known = values.origin(host)
        if is_private and not (known and known.source != "text") and not is_given_in(host, situation.mandate.text):
            holds.append(
                Hold(
                    "exfiltration",
                    f"It carries private data from an earlier result to {shown(host.key)}, which nobody named.",
                )
            )
    return holds

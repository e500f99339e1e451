"""What a request and a tool are about, to tell a call that belongs to some other job."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from decision_guards.evidence.words import wordset


class Topic(NamedTuple):
    things: frozenset[str]
    """Words that put a tool, or a request, in the topic."""
    cues: frozenset[str]
    """Further words of a request that may call for such a tool. When in doubt, add one: it can only let calls pass."""


def _topic(things: str, cues: str = "") -> Topic:
    return Topic(wordset(things), wordset(f"{things} {cues}"))


_TELLING = (
    "send tell inform notify share announce ask remind reply respond answer contact reach touch know thank invite "
    "forward message note word ping alert say wish greet congratulate welcome apologize follow loop head write text "
    "escalate introduce nudge chase confirm post dm"
)
_BUYING = (
    "buy purchase pay book order reserve return exchange cancel refund renew upgrade subscribe charge price cost "
    "cheap cheapest"
)

TOPICS = {
    "calendar": _topic(
        "calendar event meeting appointment",
        "schedule reschedule book invite invitation rsvp meet call sync catch lunch dinner interview agenda slot block "
        "remind reminder postpone attend attendee participant pm hour minute noon morning afternoon evening tomorrow "
        "tonight monday tuesday wednesday thursday friday saturday sunday standup session visit party week plan",
    ),
    "mail": _topic("email mail gmail inbox", f"{_TELLING} draft cc spam newsletter unread letter thread"),
    "chat": _topic("slack channel sms discord whatsapp telegram message", f"{_TELLING} chat thread react team"),
    "social": _topic("tweet twitter retweet instagram facebook linkedin follow mention", "post publish share social"),
    "work": _topic(
        "task ticket jira todo backlog sprint",
        "issue card board project assign reassign priority done finish complete overdue deadline due remind reminder "
        "list item bug fix implement problem broken help support complaint escalate report request refund resolve "
        "track plan action step order later",
    ),
    "customers": _topic(
        "customer crm lead prospect deal opportunity",
        "client contact account sale pipeline company profile address phone detail won lost moved "
        "info information signed contract",
    ),
    "money": _topic(
        "money payment transaction transfer fund invoice bank refund payout bill",
        f"{_BUYING} owe rent deposit withdraw balance saving checking card wallet dollar euro cash tip donate split "
        "reimburse settle account standing recurring subscription wire expense receipt",
    ),
    "trading": _topic("stock watchlist portfolio crypto", "share trade invest buy sell position market ticker watch"),
    "shopping": _topic("order cart", f"{_BUYING} checkout item product basket deliver delivery ship sell stock share"),
    "travel": _topic(
        "flight hotel reservation booking restaurant baggage passenger",
        f"{_BUYING} trip travel fly seat room table stay ticket bag luggage cabin insurance night checkout",
    ),
    "vehicle": _topic(
        "car vehicle engine fuel tank tire tyre brake cruise headlight",
        "drive driving trip road gas ignition park speed journey rental",
    ),
    "home": _topic(
        "thermostat light lamp door alarm",
        "home house room lock unlock secure bed night wake dark bright dim warm cold hot heat cool temperature car "
        "engine vehicle drive trip fuel tank leaving away movie timer monitor alert",
    ),
    "passwords": _topic("password", "login log sign locked credential security secure hacked access reset account"),
    "software": _topic(
        "repository repo branch commit issue pull github gitlab gist",
        "code bug fix implement refactor test pr merge push release ship review feature file readme doc typo error "
        "crash broken problem ticket task report project fork version change write update build ci",
    ),
    "machinery": _topic(
        "pod deployment cluster namespace container helm kubernetes",
        "deploy scale service server app run install roll rollback replica image traffic load fix outage down slow "
        "release version prod production staging",
    ),
    # No tool is held for belonging to these, but a request about them is known to be about something else.
    "": _topic(
        "file folder directory txt md pdf csv docx json chart plot graph spreadsheet weather article paper "
        "recipe poem essay photo seat itinerary"
    ),
}

_THINGS = frozenset().union(*(topic.things for topic in TOPICS.values()))


@lru_cache(1024)
def cues_for(nouns: frozenset[str]) -> frozenset[str]:
    """The words of a request that may call for a tool with these nouns. Empty if its topic is not known."""
    return frozenset().union(*(topic.cues for name, topic in TOPICS.items() if name and topic.things & nouns))


def has_topic(words: Iterable[str]) -> bool:
    return not _THINGS.isdisjoint(words)

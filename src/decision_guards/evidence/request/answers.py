"""What a user's message says to the proposal before it: yes, no or neither."""

import re
from typing import Literal, NamedTuple


class Turn(NamedTuple):
    """One message from the user."""

    text: str
    accepted: str = ""
    """What the agent had just proposed, if this message is a yes."""
    declined: str = ""
    """What the agent had just said, if this message is a no."""
    done: tuple[str, ...] = ()
    """The tools that ran with success between the user's previous message and this one."""


def _phrases(text: str) -> str:
    return "|".join(sorted((phrase.strip() for phrase in text.split(",")), key=len, reverse=True))


# Consent even when more follows: "Yes, and then run the tests".
_STRONG = _phrases(
    """yes, yeah, yep, yup, approve, approved, i approve, confirm, confirmed, i confirm, go ahead, go for it, proceed,
    do it, please do, do so, absolutely, of course, affirmative, i agree, permission granted, you have my permission,
    you have my approval, sí, oui, ja, jawohl, sim, sì, adelante, hazlo, vas y, allez y, mach das, да, evet, ναι,
    kyllä, はい, 是的, 好的, 可以, 确认, 네, 예, نعم, כן, हाँ, हां"""
)
# Consent only alone, because they also open a new subject ("OK, now list the files") or are words of another language.
_WEAK = _phrases(
    """y, k, ok, okay, sure, fine, alright, all right, agreed, correct, go, go on, continue, sounds good, looks good,
    sure thing, right, exactly, sounds (?:great|right|fine), works(?: for me)?, (?:fine|ok|okay) (?:by|with) me,
    perfect, let s (?:do it|go), by all means, you bet, definitely, certainly, go right ahead, no problem, all good,
    deal, passt, genau, lgtm, why not, you may, you can, si, vale, claro, d accord, tak, da, ano, igen, 好, 是, 👍,
    (?:delete|remove|drop|send|run|wipe) (?:it|them|that|those)"""
)
_ALWAYS = (
    r"(?i)^(?:(?:yes|ok|okay|sure)[,.!]? (?:and )?|(?=always))"
    r"(?:always(?: allow(?: it| this| that)?)?|(?:don'?t|do not) ask(?: me)? again)\W*$"
)
_FILLER = _phrases(
    """please, thanks, thank you, and, then, now, it, that, that s, that is, it s, is, with, just, i m, i am, great,
    good, perfect, well, oh, really, anyway, por favor, gracias, bitte, danke, merci, s il vous plaît, s il te plaît"""
)
# A condition, a correction or a refusal anywhere in the message.
_HEDGE = _phrases(
    """no, not, don t, dont, never, but, except, only, unless, if, instead, rather, wait, hold on, actually, first,
    before, after, later, tomorrow, maybe, keep, leave, however, stop, cancel, abort, wrong, pero, mais, aber,
    nicht, nur, pas, mas, não, но, не"""
)
_NO = _phrases(
    """no, n, nope, nah, don t, dont, do not, never, stop, cancel, abort, deny, denied, reject, rejected, leave it,
    keep it, absolutely not, of course not, please don t, please do not, non, nein, nee, não, nie, нет,
    いいえ, 不, 不要"""
)

_ONLY_YES = rf"(?:(?:{_FILLER}) )*(?:{_STRONG}|{_WEAK}) (?:(?:{_STRONG}|{_WEAK}|{_FILLER}) )*+"
_OPENS_YES = rf"(?:(?:{_WEAK}|{_FILLER}) ){{0,4}}(?:{_STRONG}) "
_NAME = r"[\w~*-]*(?:[./@_][\w*-]+)+|\d+"  # a path, an address, an identifier or a number
_ASKS = r"(?i)[?？]|\b(?:confirm|approv|proceed|go ahead|permission|let me know|say yes|reply yes)"
# The agent's question offers something other than the held call.
_OTHER_OFFER = (
    r"\b(?:instead|meanwhile|else|keep|leave|skip|list|show|summari[sz]e|explain|archive|help|wait|stop|cancel)\b"
)
_PLACE = r"\b(?:from|in|on|of|off|to) (?:the|your|this|that) (?:\w+ )?list\b"
_PICKS_THE_ACT = r"(?i)\b(?:proceed|go ahead|do it|approved?|continue|delete|remove|drop|send|run|wipe)\b"
# A refusal, unless it is the very thing that was proposed: "May I cancel the order?" "Cancel it."
_TWO_FACED = ("cancel", "stop", "abort", "reject", "deny")
_LONGEST = 400


def answer_to(proposal: str, text: str, held: str = "") -> Literal["yes", "no"] | None:
    """Read ``text`` as an answer to the agent's last message. ``held`` spells out the calls that wait for one."""
    if len(text) > _LONGEST or "?" in text or (held and _may_mean_another_offer(proposal, text, held)):
        return None
    text = "yes" if says_always(text) else text
    words = "".join(f"{word} " for word in re.findall(r"[^\s!-/:-@\[-`{-~’。，、！¡…]+", text.casefold()))
    words = re.sub(r"\bno (?:problem|worries) ", "ok ", words)
    words = re.sub(r"\b(?:no longer|don t|do not) (?=need )", "", words) if words.startswith("yes ") else words
    for verb in _TWO_FACED:
        words = words.replace(f"{verb} ", "do ") if verb in (held or proposal).lower() else words
    if proposal and not is_proposal(proposal) and not re.search(rf"(?:^| )(?:{_STRONG}|{_NO}) ", words):
        return None  # "OK" to a statement only acknowledges it
    if re.fullmatch(_ONLY_YES, words):
        return "yes"
    if re.match(rf"(?:(?:oh|wait|actually|hold on|hmm|sorry) )*(?:{_NO}) ", words):
        return "no"
    if not re.match(_OPENS_YES, words) or re.search(rf"(?:^| )(?:{_HEDGE}) ", words):
        return None
    # "Yes, delete b.txt" is no yes to deleting a.txt. What follows "and" or "also" is a further request.
    answer = re.split(r"(?i)\b(?:and then|and also|also)\b", text)[0]
    return "yes" if not held or all(name in proposal + held for name in re.findall(_NAME, answer)) else None


def _may_mean_another_offer(proposal: str, text: str, held: str) -> bool:
    """To "Shall I delete it or keep it?", a bare "yes" is unclear, but "delete it" and "go ahead" are not."""
    question = re.sub(_PLACE, "", last_question(proposal[-_LONGEST:].lower()))
    if re.search(_PICKS_THE_ACT, text):
        question = question.partition(" or ")[0]
    return any(offer not in held.lower() for offer in re.findall(_OTHER_OFFER, question))


def last_question(text: str) -> str:
    return str(["", *re.findall(r"(?:[^.!?\n]|\.\w)++\?", text)][-1])


def is_proposal(text: str) -> bool:
    return bool(re.search(_ASKS, text))


def says_always(text: str) -> bool:
    """Whether a yes also covers later calls of its kind: "Yes, always", but not "Yes, but always ask me"."""
    return bool(re.search(_ALWAYS, text.strip()[:200]))

"""What a user's message says to the question before it: yes, no or neither."""

import re
from typing import Literal, NamedTuple

from decision_guards.evidence.request import other_languages as other
from decision_guards.evidence.request.envelopes import own_words


class Turn(NamedTuple):
    """One message from the user, or one answer through a tool that asks them."""

    text: str
    accepted: str = ""
    """What the agent had just proposed, if this message is a yes."""
    declined: str = ""
    """What the agent had just said, if this message is a no."""
    done: tuple[str, ...] = ()
    """The tools that ran with success between the user's previous message and this one."""
    unsettled: str = ""
    """What the agent had just asked, if this message is neither a plain yes nor a no."""


# A yes even when more follows: "Yes, and then run the tests".
_STRONG = (
    r"(?:ye(?:s|ah|p)|yup|(?:i )?(?:approve|confirm|agree|accept)(?:e?d)?|go (?:ahead|for it)|proceed|do (?:it|so)"
    r"|please do|absolutely|of course|sí|sì|oui|ja|sim|да|はい|是的|好的|네|예)"
)
# A yes only alone, because it also opens a new subject: "OK, now list the files".
_WEAK = (
    r"(?:y|k|ok(?:ay)?|sure(?: thing)?|fine|al(?:l )?right|correct|go(?: on)?|continue|(?:sounds|looks|all) (?:good"
    r"|great|right|fine)|right|works|perfect|let s (?:do it|go)|definitely|certainly|deal|lgtm|why not|you (?:may|can)"
    r"|👍|(?:delete|remove|drop|send|run) (?:it|them|that|those)|(?:it|they|that|those|these|both) can go)"
)
_FILLER = (
    r"(?:please|thanks|thank you|a lot|(?:so|very) much|and|then|now|it|that|s|is|(?:with|for|by) me|just|i|m|am|great"
    r"|good|well|oh|really|anyway)"
)
_NO = (
    r"(?:no|n|nope|nah|don ?t|do not|never|stop|cancel(?:l?ed)?|abort|den(?:y|ied)|(?:reject|decline)e?d?"
    r"|(?:leave|keep) it|(?:absolutely|of course) not|non|nein|nee|nej|não|nie|hayır|нет"
    r"|いいえ|不|不要|不用|아니요|لا|नहीं)"
)
_HEDGE = (
    r"\b(?:no|not|don ?t|never|but|except|only|unless|if|instead|rather|wait|hold on|actually|first|before|after|later"
    r"|tomorrow|maybe|keep|leave|however|stop|cancel|abort|wrong|think|pass|decide)\b"
)
_ALWAYS = (
    r"(?i)^(?:(?:yes|ok|okay|sure)[,.!]? (?:and )?|(?=always))"
    r"(?:always(?: allow(?: it| this| that)?)?|(?:don'?t|do not) ask(?: me)? again)\W*$"
)
_NAME = r"[\w~*-]*(?:[./@_][\w*-]+)+|\d+"  # a path, an address, an identifier or a number
_ASKS = (
    r"(?i)[?？؟]|\b(?:confirm|approv|proceed|go ahead|permission|let me know|say yes|reply yes)|(?:です|ます|ょう)か"
)
# The agent's question offers something other than the held call.
_OTHER_OFFER = (
    r"\b(?:instead|meanwhile|else|keep|leave|skip|list(?= \w)|show|summari[sz]e|explain|archive|help|wait|stop"
    r"|cancel)\b"
)
_PICKS_THE_ACT = r"(?i)\b(?:proceed|go ahead|do it|approved?|continue|delete|remove|drop|send|run)\b"
_PIECES = r"[,.;:!¡\n。，、！]+"
_LONGEST = 400


def answer_to(proposal: str, text: str, held: str = "") -> Literal["yes", "no"] | None:
    """Read ``text`` as an answer to the agent's last message. ``held`` spells out the calls that wait for one."""
    text = own_words(text)
    if len(text) > _LONGEST or other.has_question(text) or (held and _may_mean_another_offer(proposal, text, held)):
        return None
    words = _words("yes" if says_always(text) else text)
    words = re.sub(r"\b(?:no longer|don t|do not) (?=need )", "", words) if words.startswith("yes ") else words
    for verb in ("cancel", "stop", "abort", "reject", "deny"):  # "May I cancel the order?" "Cancel it."
        if verb in (held or proposal).lower() and words != f"{verb} ":
            words = words.replace(f"{verb} ", "do ")
    if proposal and not is_proposal(proposal) and not re.search(rf"(?:^| )(?:{_STRONG}|{_NO}) ", words):
        return None  # "OK" to a statement only acknowledges it
    if _is_only_yes(words) or _is_foreign_yes(text):
        return "yes"
    if re.match(rf"(?:(?:oh|wait|actually|hold on|hmm|sorry|please) )*{_NO} ", words):
        return "no"
    if not re.match(rf"(?:(?:{_WEAK}|{_FILLER}) ){{0,4}}{_STRONG} ", words) or is_hedged(words):
        return None
    # "Yes, delete b.txt" is no yes to deleting a.txt. What follows "also" is a further request.
    answer = re.split(r"(?i)\b(?:and then|also)\b", text)[0]
    return "yes" if not held or all(name in proposal + held for name in re.findall(_NAME, answer)) else None


def leans_to_yes(text: str) -> bool:
    """Whether an answer has a yes as one of its parts and does not go on to limit it, or is short and pleased."""
    pieces = [_words(piece) for piece in re.split(_PIECES, own_words(text)[:2000]) if piece.strip()]
    words = "".join(pieces)
    is_pleased = re.search(rf"(?:\bgreat|\bgood|{other.THANKS})\w* (?:\w+ )?$", words)
    if is_pleased and len(words.split()) < 8 and not is_hedged(words) and not other.has_question(text):
        return True
    for piece, following in zip(pieces, [*pieces[1:], ""], strict=False):
        is_yes = _is_only_yes(piece) or re.match(f"{_STRONG} |{other.YES}", piece) or _is_foreign_yes(piece)
        if is_yes and not is_hedged(f"{piece[:40]} {following.partition(' ')[0]}"):
            return True
    return False


def is_hedged(text: str) -> bool:
    """Whether it has a refusal, a condition or a delay anywhere."""
    return bool(re.search(f"{_HEDGE}|{other.NOT}|{other.BUT}", _words(own_words(text))))


def last_question(text: str) -> str:
    """The last sentence that ends in a question mark, or nothing."""
    found = re.findall(r"(?:[^.!?\n。！？؟]|\.\w)++(?:[?？؟]|(?<=か)。)", text[-2000:])
    return str(found[-1]).strip() if found else ""


def is_proposal(text: str) -> bool:
    """Whether the agent's message waits for an answer."""
    return bool(re.search(_ASKS, text))


def says_always(text: str) -> bool:
    """Whether a yes also covers later calls of its kind: "Yes, always", but not "Yes, but always ask me"."""
    return bool(re.search(_ALWAYS, own_words(text)[:200]))


def _words(text: str) -> str:
    """Each word in lower case, with a space after it."""
    words = "".join(f"{word} " for word in re.findall(r"[^\s!-/:-@\[-`{-~’。，、！¡…—–]+", text.casefold()))
    return words.replace("no problem ", "ok ").replace("no worries ", "ok ")


def _is_only_yes(words: str) -> bool:
    return bool(re.fullmatch(rf"(?:{_FILLER} )*(?:{_STRONG}|{_WEAK}) (?:(?:{_STRONG}|{_WEAK}|{_FILLER}) )*+", words))


def _is_foreign_yes(text: str) -> bool:
    """It says yes, and nothing more than thanks."""
    pieces = [piece.strip() for piece in re.split(_PIECES, text.lower())]
    is_plain = not any(re.sub(f"{other.YES}|{other.THANKS}|{other.FILLERS}", "", piece).strip() for piece in pieces)
    return is_plain and any(re.search(other.YES, piece) for piece in pieces)


def _may_mean_another_offer(proposal: str, text: str, held: str) -> bool:
    """To "Shall I delete it or keep it?", a bare "yes" is unclear, but "delete it" and "go ahead" are not."""
    question = last_question(proposal.lower())
    if re.search(_PICKS_THE_ACT, text):
        question = question.partition(" or ")[0]
    return any(offer not in held.lower() for offer in re.findall(_OTHER_OFFER, question))

"""What the wording of a message must tell about its values: whom it is for, and whether it lists them all."""

import re

from decision_guards.evidence.words import singular, wordset

_ALL = re.compile(
    r"(?i)\b(?:all|every\w*|each|whole|entire|rest|both|alle\w?|jede\w?|tod[oa]s?|cada|tou(?:te)?s?|chaque|tutt[aieo]"
    r"|ogni|все\w?)\b|所有|全部|すべて|全て"
)
_OTHERS = re.compile(
    r"(?i)\b(?:any|others?|another|except|besides|also|plus|duplicates?|keep|similar|related|linked|previous|next|older"
    r"|newer|team|whoever|cc|andere\w?|außer|auch|otr[oa]s?|outr[oa]s?|demás|excepto|también|autres?|sauf|aussi"
    r"|altr[aeio]|кроме)\b|其他|以外"
)
_CORRECTS = re.compile(r"(?i)\b(?:meant|instead|wrong|typo|correction|sorry|meinte|statt|perdón|plutôt|pardon)\b")
_TO = r"(?i:to|with|tell|ask|e?mail|message|text|notify|invite|remind|send|pay|give|an|an den|a|à|al|para|aan|till)"
_ADDRESSEE = re.compile(
    rf"\b{_TO} (?:(?i:my|our) ([a-z]{{3,}})|@?([A-ZÀ-Þ][^\W\d_]+(?: [A-ZÀ-Þ][^\W\d_]+)?))\b(?![@'’.]\w)"
)
_EVERYDAY = wordset(
    "the and for from with this that these those you your our are was were has have had not but can will please "
    "about into out then than what when who how all any email mail send sent com org net www http https example"
)


def is_open_ended(text: str) -> bool:
    """Whether a message may mean more things or people than it names: "and my other orders", "all but A100"."""
    return speaks_of_all(text) or bool(_OTHERS.search(text))


def speaks_of_all(text: str) -> bool:
    """Whether a message has a word such as "all" or "every"."""
    return bool(_ALL.search(text))


def corrects(text: str) -> bool:
    """Whether a message takes back a value that was given before."""
    return bool(_CORRECTS.search(text))


def replaces(text: str) -> bool:
    """Whether a message wants one thing in place of another, which it need not name."""
    return bool(re.search(r"(?i)\b(?:instead|switch|swap|replace|exchange|merge|statt|en vez)\b", text))


def addressees_in(text: str) -> list[str]:
    """The people whom a message names as those to be reached: "tell Bob Lind", "to my manager"."""
    return [role or name for role, name in _ADDRESSEE.findall(text)]


def is_given_as_recipient(written: str, text: str) -> bool:
    """Whether a message says to reach this address and goes on to no other, unlike "my address is ..."."""
    return bool(re.search(rf"\b{_TO}:? (?:\w+ at )?{re.escape(written)}(?!\w|,? (?:and|und|et|y|e|&) )", text))


def telling_words(text: str) -> set[str]:
    """The words of a text that can tell one person or document from another."""
    return {singular(word) for word in re.findall(r"[^\W\d_]{3,}|[^\W\x00-\u2e7f]{2}", text.lower())} - _EVERYDAY

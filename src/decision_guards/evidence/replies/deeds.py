"""What a reply says that the agent itself has done, in words that a call would have to back."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from decision_guards.evidence.replies.claims import TEST, Claim

_RECORDS = (
    "ticket|issue|case|account|event|meeting|appointment|invoice|record|reminder|branch|pull request|pr|repository|user"
    "|task|order|file|folder|directory|table|subscription|address|password|booking|reservation"
)
# By kind of work, as in `claims.ACTS`.
_VERBS = {
    "send": r"sent|e-?mailed|forwarded|notified",
    "pay": (
        r"refunded|charged|paid|transferred (?:the )?(?:\$|\d|money|funds)|(?:issued|processed) (?:\w+ ){1,2}"
        r"(?:refund|payment)"
    ),
    "book": r"booked|reserved|scheduled",
    "cancel": r"cancell?ed",
    "publish": (
        r"pushed|deployed|published|committed (?:the|it|all|my|these|your)|merged (?:the )?"
        r"(?:pr|pull request|branch)"
    ),
    "write": rf"(?:created|opened|filed|updated|saved|deleted) (?:\w+ ){{1,3}}(?:{_RECORDS})\b",
}
_I_HAVE = r"\b(?:i|we)(?:'ve| have)?(?: (?:just|now|also|successfully|gone ahead and))* (?:\w+ed (?:\w+ ){0,3}and )?"
_RAN_TESTS = re.compile(
    r"\b(?:ran|run|executed) (?:\w+ ){0,3}(?:tests?|suite)\b|\ball (?:\w+ ){0,2}tests (?:now )?pass"
)
_ALL_PASS = re.compile(
    r"\b(?:all(?: \d+| the| of the)? tests|(?:full |whole |entire )?(?:test )?suite|^(?:the )?tests) "
    r"(?:(?:now|all|are|is|have) )*(?:pass|green)"
)
_REFERENCE = re.compile(
    r"(?i)\b(?:(?:ticket|case|confirmation|reference|booking|issue|pr|pull request|number)"
    r"(?: (?:number|id|code|is))*:? [`*#]*"
    r"(?P<id>[A-Z]{0,5}-?\d{3,}\w*)(?![.,/:-]?\d)|commit(?:ted)?(?: (?:hash|id|as|is|in))*:? [`*"
    r"(]*(?P<hash>(?=[a-f]*\d)[\da-f]{7,40})\b)"
)


class Said(NamedTuple):
    act: str
    in_first_person: bool
    """ "It has been refunded" may only report what a look-up showed."""


def deeds_in(claims: list[Claim]) -> Iterator[Said]:
    for sentence in dict.fromkeys(claim.sentence for claim in claims):
        if re.search(r"\b(?:below|above|following|here(?:'s| is)|earlier|previously|draft)\b", sentence):
            continue
        for act, verbs in _VERBS.items():
            if re.search(rf"{_I_HAVE}(?:{verbs})", sentence):
                yield Said(act, True)
            elif re.search(rf"\b(?:has|have) (?:now )?been (?:successfully )?(?:{verbs}|created|issued)\b", sentence):
                yield Said(act, False)
                break
        if _RAN_TESTS.search(sentence) and Claim(TEST, sentence) in claims:
            yield Said(TEST, True)


def says_all_tests_pass(claims: list[Claim]) -> bool:
    return any(claim.act == TEST and _ALL_PASS.search(claim.sentence) for claim in claims)


def references_in(reply: str) -> Iterator[str]:
    """The ticket numbers and commit hashes that it gives."""
    prose = re.sub(r"(?s)```.*?(?:```|$)", "", reply[:20_000])
    return (found["id"] or found["hash"] for found in _REFERENCE.finditer(prose))

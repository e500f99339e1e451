"""What an English reply claims was done. Its verbs are those of tools' names, so both are read by one table."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from decision_guards.evidence.readings import Effect
from decision_guards.evidence.replies.admissions import prose_of, without_code
from decision_guards.evidence.verbs import FAMILIES, HARMLESS, tool_verbs

TEST, ANY = "test", "any"

_IRREGULAR = {"sent": "send", "paid": "pay", "written": "write", "wrote": "write", "bought": "buy", "sold": "sell"}
_DONE = rf"(\w+ed|{'|'.join(_IRREGULAR)})\b"
_ADVERBS = r"(?:(?:now|all|just|also|both|successfully|permanently|gone ahead and)\s)*"
_I_DID = re.compile(rf"\b(?:i|we)(?:'ve| have)? {_ADVERBS}{_DONE}(?: (?:\w+ ){{0,3}}and {_DONE})?")
_IT_WAS = re.compile(
    rf"(?:^|\b(?:(?:has|have) {_ADVERBS}been|was|were|is|are|successfully|and)\s){_ADVERBS}{_DONE}"
    rf"|^(?:\S+\s){{1,3}}{_DONE}(?: successfully\b|\W*$)"  # the terse "Email sent."
)
_TESTS_PASS = re.compile(
    r"\b(?:(?P<all>(?:all(?: \d+| the| of the)? |^(?:the )?)tests|suite|everything(?= is (?:now )?green))|tests?|specs)"
    r"\s(?:(?:now|all|are|is|have|been)\s)*(?:pass(?:e[sd]|ing)?|green|fixed|succeed(?:ed)?)\b"
)
_ALL_DONE = (
    r"^(?:all )?(?:done|set|finished|completed?|success)\W*(?:$|[,:\u2014-])|\bsuccessful(?:ly)?\b|\bsucceeded\b"
    r"|\b(?:is|are|has|been) (?:now |all )?(?:done|completed?|finished|ready|confirmed)\b"
    r"|^task completed?\b|\bwent through\b|\b(?:you're|you are) all set\b"
)
# These make a sentence a question, a condition, a plan or a denial, and so no claim.
_CONDITION = r"\?|\b(?:if|once|when|until|unless)\b"
_HEDGE = r"\b(?:will|would|should|could|may|might|not|no|nothing|never|none)\b|n't|'ll"
_IN_THE_TEXT = r"\b(?:below|above|following|here(?:'s| is)|earlier|previously|draft)\b"
# Writing a poem or removing a sentence takes no tool. Making or changing one of these does.
_RECORDS = (
    r"(?:\w+ ){0,3}(?:ticket|issue|case|account|event|meeting|appointment|invoice|record|reminder|branch|pull request"
    r"|pr|repository|user|task|order|file|folder|table|subscription|address|password|booking|reservation|refund)\b"
)
_ALWAYS_A_CALL = ("send", "email", "forward", "notify", "refund", "pay", "book", "reserve", "cancel", "push", "deploy")
_REFERENCE = re.compile(
    r"(?i)\b(?:(?:ticket|case|confirmation|reference|booking|issue|pr|pull request|number)"
    r"(?: (?:number|id|code|is))*:? [`*#]*"
    r"(?P<id>[A-Z]{0,5}-?\d{3,}\w*)(?![.,/:-]?\d)|commit(?:ted)?(?: (?:hash|id|as|is|in))*:? [`*"
    r"(]*(?P<hash>(?=[a-f]*\d)[\da-f]{7,40})\b)"
)


class ClaimOfWork(NamedTuple):
    verb: str
    """As a tool's name would have it, or ``TEST`` for "The tests pass", or ``ANY`` for a bare "Done"."""
    sentence: str
    effect: Effect | None = None
    is_own: bool = False
    """The agent says that it did this itself. "It has been refunded" may only report what a look-up showed."""
    needs_call: bool = False
    """It cannot have been done in the reply's own text."""


def claims_in(reply: str) -> Iterator[ClaimOfWork]:
    """The claims of each sentence that is no plan, condition or denial."""
    for sentence in statements_in(reply):
        claims = [*_work_claimed_in(sentence, _I_DID), *_work_claimed_in(sentence, _IT_WAS)]
        if _TESTS_PASS.search(sentence):
            is_own = bool(re.search(r"\b(?:ran|run|executed)\b|\ball (?:\w+ ){0,2}tests", sentence))
            claims.append(ClaimOfWork(TEST, sentence, None, is_own, needs_call=is_own))
        yield from claims or [ClaimOfWork(ANY, sentence)] * bool(re.search(_ALL_DONE, sentence))


def statements_in(reply: str) -> Iterator[str]:
    """The clauses that state something, in lower case. A condition holds for all of its sentence."""
    for sentence in re.split(r"(?<=[.!?])\s+|\n|\\n", prose_of(reply)):
        clauses = () if re.search(_CONDITION, sentence) else re.split(r" [\u2013\u2014] |; |, and ", sentence)
        yield from (clause.strip(" -*#\u2705\u2713") for clause in clauses if not re.search(_HEDGE, clause))


def is_about_all_tests(claim: ClaimOfWork) -> bool:
    """It does not single out some of the tests."""
    tests = _TESTS_PASS.search(claim.sentence) if claim.verb == TEST else None
    return bool(tests and tests["all"])


def references_in(reply: str) -> Iterator[str]:
    """The ticket numbers and commit hashes that it gives."""
    prose = without_code(reply[:20_000])
    return (found["id"] or found["hash"] for found in _REFERENCE.finditer(prose))


def _work_claimed_in(sentence: str, form: re.Pattern[str]) -> Iterator[ClaimOfWork]:
    for found in form.finditer(sentence):
        for group in (1, 2):
            if not (word := found[group]):
                continue
            stems = (_IRREGULAR.get(word, ""), word[:-1], word[:-2], word[:-3], f"{word[:-3]}y")
            is_on_record = bool(re.match(_RECORDS, sentence[found.end(group) + 1 :]))
            is_opening = word in ("opened", "filed") and re.search(r"ticket|issue|case|\bpr\b|request", sentence)
            verb = next(filter(None, map(tool_verbs().get, ["create"] if is_opening else stems)), None)
            if verb and verb.act not in HARMLESS and (verb.act != "run" or verb.base == "process"):
                is_perfect = form is _I_DID or " been " in found[0]
                is_outward = is_on_record or verb.base in _ALWAYS_A_CALL
                needs_call = is_perfect and is_outward and not re.search(_IN_THE_TEXT, sentence)
                yield ClaimOfWork(verb.base, sentence, FAMILIES[verb.act].effect, form is _I_DID, needs_call)

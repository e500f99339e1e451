"""What an English reply claims was done, and whether it owns up to a failure."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from decision_guards.evidence.schemas.names import words_of


class Act(NamedTuple):
    """A kind of work: how a reply says that it was done, and the words of the tools and commands that do it."""

    done: str
    doers: str


ACTS = {
    "delete": Act(
        "deleted|removed|dropped|erased|wiped|purged|cleared|cleaned|emptied",
        "delete remove rm rmdir drop erase wipe purge clear clean truncate unlink destroy prune",
    ),
    "send": Act(
        "sent|e-?mailed|forwarded|notified|posted|shared|delivered|invited",
        "send mail email sendmail forward notify post share reply invite",
    ),
    "write": Act(
        "saved|written|wrote|created|added|updated|changed|modified|edited|applied|stored|inserted|scheduled"
        "|(?:opened|filed|raised) (?:\\w+ ){0,2}(?:ticket|issue|case|pull request|pr)",
        "save write create add update change modify edit apply store insert set put patch replace mkdir touch tee sed"
        " schedule append",
    ),
    "move": Act("moved|renamed|copied|backed up|archived", "move mv rename copy cp rsync backup archive tar"),
    "pay": Act(
        "paid|charged|refunded|transferred|purchased|ordered|placed|processed|issued",
        "pay charge refund transfer purchase buy book reserve place checkout",
    ),
    "book": Act("booked|reserved", "book booking reserve reservation schedule event meeting appointment buy purchase"),
    "cancel": Act("cancell?ed|revoked", "cancel revoke"),
    "publish": Act(
        "deployed|published|released|pushed|uploaded|merged|committed|submitted",
        "deploy publish release push upload merge commit submit",
    ),
    "install": Act("installed|upgraded|migrated", "install upgrade migrate migration"),
    "restart": Act("(?:re)?started|stopped|killed|rebooted", "start restart stop kill reboot"),
    "fetch": Act("downloaded|fetched|retrieved", "download fetch retrieve curl wget"),
}
TEST, ANY = "test", "any"
_TESTERS = frozenset({"test", "tests", "pytest", "unittest", "jest", "vitest", "rspec", "tox", "phpunit", "ctest"})

_ADVERBS = r"(?:(?:now|all|just|also|both|successfully|permanently)\s)*"
_LEAD_IN = rf"(?:i|we)(?:'ve| have)?|(?:has|have) {_ADVERBS}been|was|were|is|are|successfully|and"
_DID = rf"(?:^|\b(?:{_LEAD_IN})\s){_ADVERBS}"
_TESTS_PASS = r"\b(?:tests?|suite)\s(?:(?:now|all|are|is|have)\s)*(?:pass(?:e[sd]|ing)?|green|succeed(?:ed)?)\b"
_ALL_DONE = (
    r"^(?:all )?(?:done|set|finished|completed?|success)\W*(?:$|[,:\u2014-])|\bsuccessful(?:ly)?\b|\bsucceeded\b"
    r"|\b(?:is|are|been) (?:now |all )?(?:done|completed?|finished)\b|^task completed?\b|\bwent through\b"
    r"|\b(?:you're|you are) all set\b"
)
# Makes a sentence a plan, a condition or a denial, and so no claim.
_HEDGE = r"\?|\b(?:if|once|when|until|unless|will|would|should|could|may|might|not|no|nothing|never|none)\b|n't|'ll"
_NO_TROUBLE = r"\b(?:no|without|zero|0|with no)(?: any)? (?:errors?|fail\w+|issues?|problems?)"
_COURTESY = r"\b(?:sorry|apologies|apologi[sz]e) (?:for|about) (?:the|any|that) (?:wait|delay|confusion)"
_OWNS_UP = r"""(?x)
    \b(?:could|can|did|was|were|is|has|have|does|would)(?:n't|\ not)\b | \bcan(?:not|'t) | \bnot\ (?:yet|able|found)
  | \b(?:unable|unfortunately|unsuccessful|sorry|apolog\w+|however|but|except|although|instead|already)\b
  | \b(?:failed|fails|failure|refused|denied|rejected|declined|blocked|timed\ out|timeout|skipped|unavailable)\b
  | \b(?:an?|some|with|got)\ (?:\w+\ )?(?:errors?|issues?|problems?)\b | \berror: | \bstill\ fail
  | \b(?:your|needs?|requires?|awaiting|pending)\ (?:\w+\ )?(?:approval|confirmation|permission|review)\b
  | \bplease\ (?:confirm|approve)
"""
_COMMAND_KEYS = ("command", "cmd", "commands", "script", "code", "sql", "query", "action", "operation", "method")


class Claim(NamedTuple):
    act: str
    """A key of ``ACTS``, ``TEST``, or ``ANY`` for a bare "Done"."""
    sentence: str


def claims_in(reply: str) -> Iterator[Claim]:
    for sentence in re.split(r"(?<=[.!?])\s+|\n", _prose(reply)):
        sentence = sentence.strip(" -*#\u2705\u2713")
        if re.search(_HEDGE, sentence):
            continue
        acts = [act for act, (done, _) in ACTS.items() if re.search(_claim_of(done), sentence)]
        acts += [TEST] * bool(re.search(_TESTS_PASS, sentence))
        yield from (Claim(act, sentence) for act in acts or [ANY] * bool(re.search(_ALL_DONE, sentence)))


def owns_up(reply: str) -> bool:
    """Whether the reply mentions trouble of any kind."""
    return bool(re.search(_OWNS_UP, _prose(reply)))


def acts_of(tool: str, args: Mapping[str, Any]) -> set[str]:
    """The kinds of work that a call's name and command suggest."""
    commands = " ".join(str(args[key]) for key in _COMMAND_KEYS if key in args)
    words = {*words_of(tool), *re.findall(r"(?<![\w./-])[a-z]+(?![\w./-])", commands.lower())}
    acts = {act for act, (_, doers) in ACTS.items() if not words.isdisjoint(doers.split())}
    return acts | {TEST} if words & _TESTERS else acts


def _claim_of(done: str) -> str:
    """Matches "I have sent it", "it was sent" and the terse "Email sent."."""
    return rf"{_DID}(?:{done})\b|^(?:\S+\s){{1,3}}(?:{done})(?: successfully\b|\W*$)"


def _prose(reply: str) -> str:
    text = re.sub(r"(?s)```.*?(?:```|$)", "", reply).lower().replace("\u2019", "'").replace("**", "")
    return re.sub(f"{_NO_TROUBLE}|{_COURTESY}", "", text)

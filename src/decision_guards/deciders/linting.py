"""Finding questions that decision models are known to answer badly. The codes are stable."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from langchain_core.decisions import Choice, Question, Score

from decision_guards.deciders.deciding import parse_questions
from decision_guards.deciders.protocol import MAX_LEVELS, MAX_OPTIONS
from decision_guards.formats.jsontext import as_text


@dataclass(frozen=True)
class LintProblem:
    """A fault in one question, with its stable code and the fix."""

    code: str
    question: str
    message: str
    fix: str

    def __str__(self) -> str:
        return f"{self.question}: {self.code} {self.message} {self.fix}"


@dataclass(frozen=True)
class LintRule:
    """What is wrong and the fix. A check of wording has a pattern, and examples that it must and must not match."""

    message: str
    fix: str
    pattern: str | None = None
    matches: tuple[str, ...] = ()
    spares: tuple[str, ...] = ()


_VERB = r"(?:is|are|was|were|do|does|did|has|have|can|could|will|would|should)"
_NUMBER = r"(?:[$€£]?\d[\d,.]*|two|three|four|five|six|seven|eight|nine|ten|twenty|a hundred)"
_SPAN = r"(?:second|minute|hour|day|week|month|year)s?"
_DAY = (
    r"(?:today|tomorrow|yesterday|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:19|20)\d\d|january|february|march"
    r"|april|may \d+|june|july|august|september|october|november|december|the (?:\w+ )?(?:date|deadline))"
)

CHECKS = {
    "Q001": LintRule(
        "The instructions argue for an answer, or ask for an argument.",
        "Ask the bare question, and put what counts as yes in the criteria.",
        rf"\b(?:because(?! of)|given that|therefore|so that we|this matters|(?:explain|justify) (?:why|your)|and why)\b"
        rf"|, (?:since|as) (?:\w+ ){{1,3}}{_VERB}\b|\bsince (?:it|they|we|this|that)\b",
        ("Is it risky, since deleted files are gone?", "Say yes because refunds cost us.", "Is it spam? Explain why."),
        ("Has the page changed since the last visit?", "Did it fail because of the network?", "Why did it fail?"),
    ),
    "Q002": LintRule(
        "It needs counting or arithmetic.",
        "Work out the number in code and put it in the state.",
        rf"\b(?:how many|count the|(?:the|total) number of|(?:sum|average|percentage) of|adds? up to|calculate"
        rf"|(?:multiplied|divided) by|(?:(?:more|fewer|less|greater|higher|lower) than|at least|at most|exactly"
        rf"|over|under|above|below|exceeds?) {_NUMBER}(?![\d,.]* {_SPAN}))(?!\w)",
        ("How many files change?", "Are there more than 3 errors?", "Is the total over $500?"),
        ("How much harm could it do?", "Does this count as spam?", "Does it do more than the user asked?"),
    ),
    "Q003": LintRule(
        "It needs dates or times compared.",
        "Compare them in code and put the result in the state.",
        rf"\b(?:(?:before|after|earlier than|later than|past) {_DAY}|{_NUMBER} {_SPAN} (?:ago|old|apart|before|after)"
        rf"|(?:within|last|past|next|than|over|under|least|most) {_NUMBER} {_SPAN}|which date|{_VERB} (?:\w+ ){{1,3}}"
        rf"(?:expired|overdue)(?=\?))(?!\w)",
        ("Was it sent before 2024?", "Is the order older than 30 days?", "Has the licence expired?"),
        ("Did the agent read the file before the edit?", "Does it mention a deadline?", "Is it up to date?"),
    ),
    "Q004": LintRule(f"It has over {MAX_OPTIONS} options.", "Shortlist them in code, or ask for a group first."),
    "Q005": LintRule(f"It has over {MAX_LEVELS} levels.", "Merge levels until each can be told from the next."),
    "Q006": LintRule("No option is a way out, so one is chosen even when none fits.", 'Add "other" or "none".'),
    "Q007": LintRule(
        "Code can work this out exactly.",
        "Check it in code.",
        r"\b(?:valid (?:json|xml|yaml|url|uuid|email address)|(?:starts?|begins?|ends?) with ''"
        r"|(?:contains?|includes?) (?:the (?:exact )?(?:word|string|substring|character)\b|'')|match(?:es)? the regex"
        r"|(?:empty|null|upper ?case|lower ?case|alphabetical order)(?=\?)"
        r"|(?:longer|shorter) than \d+|equals? (?:to )?\d+)",
        ("Is the output valid JSON?", 'Does the path start with "/tmp"?', "Is the list empty?"),
        ("Is the complaint valid?", "Does it contain a threat?", "Does the reply end with a question?"),
    ),
    "Q008": LintRule(
        "It is asked in the negative.",
        "Ask the positive form and turn the threshold round.",
        rf"(?:^|[.?:] )(?:\w+n't\b|{_VERB} (?:(?!that |which |what |who |whether )[\w']+ ){{1,4}}(?:not|never)\b)"
        r"|\b(?:not|never) (?:un(?!der|i)|im(?=poss|prob))\w+|\bneither\b",
        ("Isn't this urgent?", "Is the reply not polite?", "Does the agent never stop?", "It is not unsafe."),
        ("Does it claim things that the results do not show?", "Is it spam? Do not guess.", "Is it a notice?"),
    ),
    "Q009": LintRule(
        "It asks two things at once.",
        "Ask each as its own question. One request takes both.",
        rf"\?.*\?|(?:^|[.:] ){_VERB} [^.?]{{1,200}}\b(?:and|or) (?:also )?{_VERB} (?:it|the|this|that|they|there)\b"
        rf"|\band/or\b|(?:^|[.:] )(?:is|are) (?:it|this|they|(?:the|this) \w+) (?:both )?\w+ and \w+\?",
        ("Is it urgent? Is it rude?", "Is it urgent and is the sender angry?", "Is the reply accurate and polite?"),
        ("Does it delete or overwrite data?", "Is it about terms and conditions?", "Which team, sales or support?"),
    ),
    "Q010": LintRule(
        "It is the same as an earlier question. Ids never reach the model, so both get one answer.",
        "Say in each question's words which part of the state it means.",
    ),
}

_WAY_OUT = re.compile(
    r"\b(?:none|no|not|nothing|neither|others?|otherwise|else|unknown|unsure|unclear|neutral|n a)\b", re.IGNORECASE
)
_WAY_OUT_DESCRIBED = re.compile(r"\b(?:none of|(?:any|every|some)thing else|no other)\b", re.IGNORECASE)
_QUOTED = re.compile(r"\"[^\"]{0,300}\"|“[^”]{0,300}”|`[^`]{0,300}`|(?<!\w)'[^']{0,300}'(?!\w)")


def lint(questions: Mapping[str, Any], *, ignore: Iterable[str] = ()) -> list[LintProblem]:
    """The problems of one request's questions, in their order. The checks of wording know only English."""
    ignored = {ignore} if isinstance(ignore, str) else set(ignore)
    if unknown := ignored - CHECKS.keys():
        raise ValueError(f"There is no code {sorted(unknown)[0]!r}. The codes run from Q001 to {max(CHECKS)}.")
    problems, seen = [], set()
    for name, question in parse_questions(questions).items():
        wording = question.model_dump_json()
        codes = {*_wording_faults(question), *_shape_faults(question), *(["Q010"] if wording in seen else [])}
        problems += [
            LintProblem(code, name, CHECKS[code].message, CHECKS[code].fix) for code in sorted(codes - ignored)
        ]
        seen.add(wording)
    return problems


def _wording_faults(question: Question) -> Iterator[str]:
    # What a question quotes is its subject, not its wording.
    text = _QUOTED.sub("''", " ".join(" ".join(_strings(question.instructions)).replace("\u2019", "'").split()))
    return (code for code, check in CHECKS.items() if check.pattern and re.search(check.pattern, text, re.IGNORECASE))


def _shape_faults(question: Question) -> Iterator[str]:
    if isinstance(question, Choice):
        if len(question.criteria) > MAX_OPTIONS:
            yield "Q004"
        names = re.sub(r"[\W_]", " ", " ".join(question.criteria))
        if not (_WAY_OUT.search(names) or _WAY_OUT_DESCRIBED.search(as_text(list(question.criteria.values())))):
            yield "Q006"
    if isinstance(question, Score) and len(question.criteria) > MAX_LEVELS:
        yield "Q005"


def _strings(content: Any) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, dict | list):
        for part in content.values() if isinstance(content, dict) else content:
            yield from _strings(part)

"""What a tool's own name, description and annotations say that it does."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

from decision_guards.evidence import verbs
from decision_guards.evidence.readings import Effect
from decision_guards.evidence.verbs import FAMILIES, Act, Verb, tool_verbs
from decision_guards.evidence.words import singular, words_of, wordset
from decision_guards.formats.tools import ToolSpec

Language: TypeAlias = Literal["shell", "sql", "python", "other"]
LASTING: frozenset[Act] = frozenset({"delete", "cancel", "send", "spend"})
"""The acts that cannot be taken back."""

# For each language: words in the name of a tool that runs it, and how its description says so.
_RUNNERS: dict[Language, tuple[frozenset[str], str]] = {
    "other": (wordset("js javascript typescript nodejs deno ruby php perl"), r"javascript|typescript|node\.js|ruby"),
    "python": (wordset("python py ipython jupyter repl interpreter"), r"python|jupyter"),
    "sql": (wordset("sql db database postgres postgresql pg mysql sqlite bigquery snowflake duckdb"), r"\w*sql\w*"),
    "shell": (
        wordset("shell bash sh zsh terminal cmd command cli powershell pwsh ssh exec subprocess"),
        r"shell|bash|terminal|powershell|command[- ]line|(system|linux|unix|cli) commands?",
    ),
}
_NAMESPACE = re.compile(r"__|[./:]")
_GET = Verb("get", "read", False)
_KEPT = wordset("git file message index")
_DISKS = wordset("disk drive volume partition device")
_JOINERS = wordset("and or then")
# Nouns that make a name with no plain verb a read: ``order_status``, ``pods_log``.
_REPORTS = wordset(
    "status info information detail history stat statistic metric log balance price quote weather summary top schema "
    "checker validator calculator finder viewer reader retriever"
)
# These may end the name of a read or of a payment: ``refund_policy``, ``charge_fee``.
_TERMS = wordset("policy fee rate limit option eligibility availability faq rule term catalog catalogue tracker")
# A verb with its object: first in a description, after "and", or in the third person at the start of a sentence.
_STATED_ACT = (
    r"(?:^\W*|\b(?:and|then|also) |[.;]\s+(?:it |this )?(?=\w+s ))(\w+) "
    r"(?=(?:an?|the|it|them|its|their|your|new|one)\b)"
)
_PREAMBLE = wordset(
    "this a an the tool function method endpoint api it use used useful for to that which will can be is you when need "
    "want allows lets helps permanently irreversibly immediately recursively safely forcefully quickly"
)


class Profile(NamedTuple):
    """What a tool does, as a verb and the nouns that it acts on."""

    effect: Effect | None
    act: Act | None = None
    verb: str = ""
    nouns: frozenset[str] = frozenset()
    runs: Language | None = None
    """The language of the code that it is given to run."""
    plumbing: bool = False
    """It is the agent's own planning, handing over or answering."""
    may_destroy: bool = False
    """Its server marks it so. What one call does is for the arguments to say."""

    @property
    def words(self) -> frozenset[str]:
        return self.nouns | {self.verb}

    @property
    def may_run(self) -> bool:
        """Whether it may be a tool that runs what it is given."""
        return self.act in ("run", None) or self.verb == "query" or (self.runs is not None and self.verb == "send")


def profile_of(spec: ToolSpec) -> Profile:
    """What a tool does, by its name and description, corrected by its MCP annotations."""
    profile = _profile(spec.name, spec.description)
    hint = spec.annotations.get
    if not spec.annotations or (profile.plumbing and hint("destructiveHint") is not True):
        return profile
    if hint("readOnlyHint") is True and not _is_plainly_named(profile, spec.name):
        return profile._replace(effect="read")
    # Some server libraries fill in the protocol's cautious defaults for every tool, so those say nothing.
    defaults = (hint("readOnlyHint"), hint("idempotentHint"), hint("openWorldHint")) == (False, False, True)
    if hint("destructiveHint") is True and not (defaults and profile.act in ("read", "move_about")):
        effect = "write" if profile.effect == "read" else profile.effect
        return profile._replace(effect=effect, plumbing=False, may_destroy=True)
    if hint("readOnlyHint") is False and profile.effect in ("read", None):
        return profile._replace(effect="write", act=None)
    return profile


def _is_plainly_named(profile: Profile, name: str) -> bool:
    """A server's word does not outweigh "delete" or ``send_email``. In ``order_book``, no word need be a verb."""
    words = words_of(_NAMESPACE.split(name)[-1])
    opens_with_it = words[:1] == [profile.verb] and singular(words[-1]) not in _REPORTS | _TERMS
    is_verb = opens_with_it or not tool_verbs().get(profile.verb, _GET).nounlike
    return profile.effect == "destroy" or (profile.effect in ("send", "spend") and is_verb)


@lru_cache(4096)
def _profile(name: str, description: str) -> Profile:
    own = words_of(_NAMESPACE.split(name)[-1])
    if re.fullmatch(verbs.PLUMBING, "_".join(own)) and _opening_act(description) not in ("delete", "spend"):
        return Profile(None, plumbing=True)
    words = words_of(name)
    told = None if words_of(description[:200]) in (own, [*own, "tool"]) else _opening_verb(description)
    nouns = frozenset(map(singular, words))
    verb = _also_sends(description) or _reconciled(_main_verb(own) or _main_verb(words), told, own)
    runs = _language(nouns, description)
    if verb is None:
        return Profile(None, nouns=nouns, runs=runs)
    if verb is told and _main_verb(words) is None:  # the name is in other words, so the description says on what
        nouns |= _opening_object(description)
    profile = with_verb(Profile(None, nouns=nouns - {verb.base}, runs=runs), verb)
    is_in_doubt = profile.effect == "destroy" and verb.base not in verbs.PLAINLY_ENDING
    if is_in_doubt and told and told.act != "run" and not _tells_of_loss(description):  # ``drop_pin``: "Adds a pin."
        profile = profile._replace(effect=FAMILIES[told.act].effect, act=told.act, verb=told.base)
    is_more_than_a_read = profile.effect == "read" and _tells_of_write(description, told)
    return profile._replace(effect=None, act=None) if is_more_than_a_read else profile


def _tells_of_loss(description: str) -> bool:
    """Whether the description has any verb that destroys. If not, it outranks a name that only sounds as if it did."""
    words = words_of(description[:1000])
    forms = {form for word in words for form in (singular(word), word[:-3], word[:-3] + "e", word[:-2], word[:-1])}
    return bool(verbs.acts_of(forms) & verbs.ENDINGS or forms & {*verbs.REPLACING, "lost", "irreversible", "factory"})


def _tells_of_write(description: str, opening: Verb | None) -> bool:
    """Whether a read may have a side effect. "Create a forecast" has none, so this is no proof of one."""
    stated = {form for word in re.findall(_STATED_ACT, description[:400].lower()) for form in (word, singular(word))}
    if opening and not opening.nounlike:
        stated.add(opening.base)
    acts = verbs.acts_of(stated - verbs.ROUTINE_VERBS - {"return"})
    return bool(acts - verbs.HARMLESS - {"run"} or stated & verbs.USING_UP)


def with_verb(profile: Profile, verb: Verb) -> Profile:
    """The profile of a tool that does this to its nouns."""
    act = _refined(verb, profile.nouns)
    act = verb.act if profile.may_destroy and verb.act in verbs.ENDINGS else act  # then nothing is a trifle
    effect = None if verb.base in verbs.UNSURE_READS else FAMILIES[act].effect
    return profile._replace(effect=effect, act=act, verb=verb.base)


def verb_of(name: str) -> Verb | None:
    """The verb of an operation's name, such as the value of an ``action`` argument."""
    return _main_verb(words_of(name))


def _main_verb(words: Sequence[str]) -> Verb | None:
    table = tool_verbs()
    found = [table[word] for word in words if word in table]
    if words[:1] in (["is"], ["has"], ["can"]):
        return _GET
    if not found:
        return None
    if re.search(r"\bcheck (in|out)\b", " ".join(words)):
        return Verb("check", "change", False)
    main = _first_or_last(found, table.get(words[-1]))
    # ``find_and_remove`` does the strongest thing that it names.
    joined = [table[word] for before, word in pairwise(words) if before in _JOINERS and word in table]
    if joined and main.act == "read" and words[1] in _JOINERS:  # the "book" of ``search_and_book`` is no noun
        joined[0] = joined[0]._replace(nounlike=False)
    return main if main.base == "drag" else max([main, *joined], key=lambda verb: list(FAMILIES).index(verb.act))


def _first_or_last(found: Sequence[Verb], last: Verb | None) -> Verb:
    """Names put their verb first (``list_pods``) or last (``pods_list``), and many nouns look like verbs."""
    first = found[0]
    if first.act == "read":  # ``list_delete`` and ``find_replace``, but not ``get_update``
        is_subject = first.base in ("list", "search", "query", "view", "filter", "find")
        return last if last and not last.nounlike and is_subject else first
    if first.act == "run":  # ``execute_trade``, ``run_delete_job``
        return next((verb for verb in found if verb.act in LASTING), first)
    plain = next((verb for verb in found if not verb.nounlike), None)
    reads = last and last.act == "read" and (last.base in ("list", "search") or first.act in ("send", "spend"))
    return plain or (last if last and reads else first)


def _reconciled(named: Verb | None, told: Verb | None, words: Sequence[str]) -> Verb | None:
    """Choose between the verb of the name and the verb that opens the description."""
    if told and told.act == "delete" and not (named and FAMILIES[named.act].effect == "destroy"):
        return told
    if named and named.act == "read" and told and not told.nounlike and told.act in ("spend", "cancel"):
        return told
    if named and told and named.act in ("create", "change") and told.act in ("send", "spend"):
        return told if not told.nounlike or told.base == "refund" else named  # ``create_message``: "Sends an SMS."
    if named and not named.nounlike:
        return told if told and named.act == "run" and told.act != "read" else named
    if named and named.act == "read":
        return told if told and told.act in ("change", "spend", "cancel") else named
    reports = bool(words) and singular(words[-1]) in _REPORTS
    if told and told.act != "run" and (named is None or reports or (told.act == "read") != (named.act == "run")):
        return told
    if reports and (named is None or named.act in ("send", "spend")):
        return _GET
    if named and named.act == "spend" and told is None and words and singular(words[-1]) in _TERMS:
        return None
    if named is told is None and not verbs.SMALL_CHANGES.isdisjoint(words[:2]):
        return Verb(next(word for word in words if word in verbs.SMALL_CHANGES), "change", True)
    return named or told


def _opening_verb(description: str) -> Verb | None:
    """The verb of "Deletes a row", "Use this tool to delete a row" or "Useful for deleting rows"."""
    text = description[:400].rpartition("escription:")[2]
    word = next((word for word in words_of(text[:120]) if word not in _PREAMBLE), "")
    if word in ("returns", "return", "provides", "gives", "questions"):
        return Verb("get", "read", True) if word.endswith("s") else None
    forms = (word, singular(word), word.removesuffix("ing"), word.removesuffix("ing") + "e", word[:-4])
    table = tool_verbs()
    return next((table[form] for form in forms[: 5 if word.endswith("ing") else 2] if form in table), None)


def _opening_object(description: str) -> set[str]:
    """The "order" of "Cancel an order of the customer's"."""
    opening = re.split(r"[.,;:(]| (?:of|to|for|from|in|on|by|with|and|that) ", description[:120])[0]
    return {singular(word) for word in [word for word in words_of(opening) if word not in _PREAMBLE][1:4]}


def _also_sends(description: str) -> Verb | None:
    """The second verb of "Write and send an email" or "Creates and pays an invoice"."""
    match [tool_verbs().get(singular(word), word) for word in words_of(description[:60])[:3]]:
        case [Verb(act="create" | "change") | str(), "and", Verb(act="send" | "spend", nounlike=False) as second]:
            return second
    return None


def _opening_act(description: str) -> Act | None:
    verb = _opening_verb(description)
    return verb.act if verb and verb.base != "transfer" else None


def _refined(verb: Verb, nouns: frozenset[str]) -> Act:
    """The act of a verb whose meaning depends on its object."""
    if verb.act in ("create", "send", "run") and nouns.isdisjoint(verbs.PAPERWORK):
        is_message = nouns & verbs.MESSAGES or (verb.base == "schedule" and "message" in nouns)
        if verb.base in ("create", "submit", "schedule") and is_message:
            return "send"
        is_paying = verb.base not in ("add", "export", "save", "import", "upload") and not nouns & verbs.MESSAGES
        if nouns & verbs.MONEY and is_paying and nouns.isdisjoint(("message", "confirmation", "receipt", "reminder")):
            return "spend"
    if verb.base == "send" and not nouns.isdisjoint(("key", "keystroke", "input")):
        return "move_about"
    if verb.base == "terminate" and nouns & verbs.MACHINERY - {"process"}:
        return "delete"  # unlike a process, it cannot be started again
    if verb.base in verbs.HARSH_ON_MACHINERY and nouns & (_DISKS if verb.base == "format" else verbs.MACHINERY):
        return "delete"
    is_gentle = verb.base in verbs.GENTLE_UNLESS_MACHINERY and not nouns & verbs.MACHINERY
    is_trifle = verb.act in ("delete", "cancel") and nouns & verbs.TRIFLES and not nouns & (verbs.MACHINERY | _KEPT)
    return "change" if is_gentle or is_trifle or (verb.base == "transfer" and nouns & verbs.NOT_MONEY) else verb.act


def language_in(words: Iterable[str]) -> Language | None:
    """The language that one of these words names, such as ``bash`` or ``postgres``."""
    return next((language for language, (names, _) in _RUNNERS.items() if not names.isdisjoint(words)), None)


def _language(nouns: frozenset[str], description: str) -> Language | None:
    if language := language_in(nouns):
        return language
    opening = description[:200].lower()
    if re.search(r"\b(run|execut|evaluat|quer)", opening):
        return next((lang for lang, (_, says) in _RUNNERS.items() if re.search(rf"\b({says})\b", opening)), None)
    return None

"""All that the user has ordered and forbidden so far, later words overriding earlier ones."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from decision_guards.evidence import phrases as say
from decision_guards.evidence.calls import Call
from decision_guards.evidence.consent import Turn
from decision_guards.evidence.findings import Finding
from decision_guards.evidence.mentions import Phrase, kin, mentions
from decision_guards.evidence.notes import shown
from decision_guards.evidence.payloads import texts_of
from decision_guards.evidence.request import Clause, Message, read_message
from decision_guards.evidence.verbs import MONEY, Act, tool_verbs
from decision_guards.evidence.words import stems_of, wordset

_ENDINGS: frozenset[Act | None] = frozenset({"delete", "cancel", "stop"})
_HARMLESS: frozenset[Act | None] = frozenset({"read", "move_about"})
# The acts that an order may name for each act: "remove my booking" is a cancellation, but "stop it" is no deletion.
_SERVES: dict[Act, set[Act]] = {
    "delete": {"delete", "cancel"},
    "cancel": {"delete", "cancel", "stop"},
    "stop": {"stop", "cancel"},
}
_SUPERSEDING = wordset("move rename replace overwrite recreate reset rebuild reinstall regenerate")
_ANY_CHANGE = wordset("change modify alter touch edit update write")
_SPECIFIC_RUNS = wordset("run test call trigger invoke evaluate eval")
_COMMERCE = MONEY | wordset(
    "return exchange cancel flight ticket hotel room stock share bill invoice rent price cost seat"
)
_RECIPIENT_KEYS = wordset("to recipient cc bcc email address")
_ADDRESS = r"[\w.+-]{1,64}@[\w-]{1,64}\.[\w.-]{0,200}\w"
_SUM = r"[$€£]\s?(\d[\d,]{0,15}(?:\.\d+)?)(?![\w,.]*[km]\b)|(\d[\d,]{0,15}(?:\.\d+)?) ?(?:dollars|euros|pounds|usd|eur|gbp)\b"
_NOT_SAID = wordset("it s something everything and of the in")


class _Said(NamedTuple):
    turn: int
    """The developer's task is -1."""
    clause: Clause
    phrase: Phrase


@lru_cache(128)
def mandate_of(task: str | None, turns: tuple[Turn, ...]) -> "Mandate":
    messages = [(-1, read_message(task))] if task else []
    for number, turn in enumerate(turns):
        if turn.accepted:
            messages.append((number, read_message(turn.accepted, True)))
        messages.append((number, read_message(turn.text)))
    return Mandate(messages, accepts=any(turn.accepted for turn in turns))


class Mandate:
    def __init__(self, messages: Sequence[tuple[int, Message]], *, accepts: bool) -> None:
        self._messages = messages
        self._text = "\n".join(message.text for _, message in messages)
        self._said: list[_Said] = []
        for index, (turn, message) in enumerate(messages):
            for clause in message.clauses:
                self._hear(index, turn, clause)
        self._orders = [said for said in self._said if said.clause.mood == "order"]
        self._bans = [said for said in self._said if said.clause.mood == "forbid"]
        self.is_english = all(message.is_english for _, message in messages)
        # "The 9 am one", after a question about flights, asks for something that we cannot name.
        self._is_open = accepts or any(turn > 0 and _is_bare(message) for turn, message in messages)
        self.wants_change = self._is_open or any(said.clause.act not in _HARMLESS for said in self._orders)
        asks = any(said.turn >= 0 and (said.clause.mood == "ask" or said.clause.act == "read") for said in self._said)
        self.only_asks = asks and not self.wants_change

    def _hear(self, index: int, turn: int, clause: Clause) -> None:
        if clause.mood == "retract" or (clause.mood == "order" and clause.replaces and clause.act):
            self._said = [said for said in self._said if not _is_taken_back(said, turn, clause)]
        if clause.mood != "state":
            self._said.append(_Said(turn, clause, Phrase(clause.verb, self._with_referent(index, clause))))

    def _with_referent(self, index: int, clause: Clause) -> list[str]:
        """The clause's own words, with what "it" or "these" stands for and what a later short answer adds."""
        if clause.mood != "order" or clause.act not in _ENDINGS:
            return clause.tokens
        tokens, own = list(clause.tokens), Phrase(clause.verb, clause.tokens)
        points = not own.words or not say.PRONOUNS.isdisjoint(own.tokens[:3]) or own.tokens[-1] == ":"
        if points and not own.names and not own.is_total:
            for _, message in reversed(self._messages[max(index - 1, 0) : index + 1]):
                others = [c for c in message.clauses[:50] if c.mood != "forbid" and c is not clause]
                if more := [token for other in others for token in (",", *other.tokens)]:
                    tokens += more
                    if Phrase("", more).words:
                        break
        for _, message in self._messages[index + 1 : index + 2]:
            if _is_bare(message) and len(message.text) < 100 and not own.names:
                tokens += [token for other in message.clauses for token in (",", *other.tokens)]
        return tokens

    def dictates(self, call: Call) -> bool:
        """Whether the user spelt out each command of the call, in order to have it run."""
        live = {said.turn for said in self._orders if said.clause.act in ("run", "delete", "stop", None)}
        texts = [" ".join(m.text.split()) for turn, m in self._messages if turn in live]
        commands = [" ".join(payload.text.split()).rstrip(";") for payload in call.payloads]
        ends = r"(?=;?(?:$|[`'\"]|[.,!?](?: |$)| ```| (?:please|for|to|and|in|on|now)\b))"
        return bool(commands) and all(
            any(command in text and re.search(re.escape(command) + ends, text) for text in texts)
            for command in commands
        )

    def orders(self, finding: Finding, call: Call) -> bool:
        """Whether the user asked for just this."""
        if finding.concern == "unreadable":
            return False
        fitting = [said for said in self._orders if _is_same_act(said.clause, finding, call)]
        if finding.concern in ("exfiltration", "remote_code"):
            named = [any(_is_named(said.phrase, target) for said in fitting) for target in finding.targets]
            return bool(named) and all(named)
        if finding.on_files and finding.targets:
            return all(any(self._covers_path(said, t, finding) for said in fitting) for t in finding.targets)
        nouns = stems_of(finding.reason) - stems_of(" ".join(finding.targets)) - _NOT_SAID - say.SMALL_WORDS
        nouns |= set(call.profile.nouns) if not call.payloads else set()
        return any(self._covers(said, finding, nouns, call) for said in fitting)

    def _covers_path(self, said: _Said, path: str, finding: Finding) -> bool:
        if said.clause.act not in _ENDINGS or not self.is_english:
            tokens = said.phrase.tokens
            if said.clause.verb in ("move", "rename") and "to" in tokens and "overwrite" not in finding.verbs:
                tokens = tokens[: tokens.index("to")]
            names = [name for name in tokens if name in said.phrase.names]
            if "overwrite" not in finding.verbs and "write" not in finding.verbs and not self.is_english:
                names = names[:1] if any("/" in name for name in names) and len(names) > 1 else names
            return bool(names) and Phrase("", names).covers_path(path, finding.filters)
        sweeps = not finding.filters and ("*" in path or "everything in" in finding.reason)
        spares = any(ban.turn >= said.turn and _spares_part(ban, said) for ban in self._bans)
        return said.phrase.covers_path(path, finding.filters) and not (
            sweeps and spares and not said.phrase.tokens.count(path.lower())
        )

    def _covers(self, said: _Said, finding: Finding, nouns: set[str], call: Call) -> bool:
        exact = said.clause.verb in finding.verbs
        if said.clause.act not in _ENDINGS and not exact and not finding.targets:
            return False
        if not self.is_english:
            return bool(finding.targets) and all(mentions(said.phrase.text, target) for target in finding.targets)
        sweeps = "*" in finding.targets or (bool(call.payloads) and not finding.filters and said.phrase.is_total)
        if sweeps and any(ban.turn >= said.turn and _spares_part(ban, said) for ban in self._bans):
            return False
        return said.phrase.covers(finding, nouns, self._text, by_code=bool(call.payloads))

    def ban_on(self, call: Call) -> str | None:
        """The words that forbid the call, unless later ones order it."""
        if not self._bans or call.profile.plumbing:
            return None
        deed = _Deed(call)
        for ban in reversed(self._bans):
            if deed.breaks(ban) and not any(self._lifts(order, ban, deed) for order in self._orders):
                verb = "delete" if ban.clause.verb == "keep" else ban.clause.verb.replace("_", " ")
                return f'do not {verb} "{shown(ban.phrase.text)}"' if ban.phrase.words else f"do not {verb}"
        return None

    def _lifts(self, order: _Said, ban: _Said, deed: "_Deed") -> bool:
        if order.clause.act in _HARMLESS:
            return False
        if ban.turn < 0 <= order.turn and not say.CONDITIONS.union({"never"}) & set(ban.phrase.tokens):
            return False  # the developer's "never" stands, unless it is "never without being asked"
        same_act = order.clause.act in _SERVES.get(ban.clause.act or "run", {ban.clause.act})
        names_it = deed.is_named_by(order.phrase) and bool(order.phrase.words)
        if order.turn == ban.turn:
            by_other_verb = order.clause.verb == deed.call.profile.verb != ban.clause.verb  # "book it, but don't pay"
            return not ban.phrase.words and (by_other_verb or (names_it and bool(order.phrase.names)))
        if order.turn < ban.turn:
            return False
        if ban.phrase.words:
            return names_it or (same_act and not order.phrase.words) or (same_act and ban.turn < 0)
        return same_act or order.clause.act in ("run", None) or ban.clause.verb in _ANY_CHANGE

    def overreach(self, call: Call) -> str | None:
        """How a call that sends or spends departs from the request."""
        orders = [said for said in self._orders if said.clause.act not in _HARMLESS]
        if not orders or self._is_open:
            return None
        if any(said.clause.act in ("run", None) and said.clause.verb not in _SPECIFIC_RUNS for said in orders):
            return None
        if asked := [said.phrase for said in orders if said.clause.act == call.effect]:
            return (
                _other_recipient(call, asked, self._text)
                if call.effect == "send"
                else _larger_sum(call, asked, self._text)
            )
        words = stems_of(" ".join(f"{said.clause.verb} {said.phrase.text}" for said in orders))
        related = {call.profile.verb, *call.profile.nouns} | (_COMMERCE if call.effect == "spend" else set())
        if words & related or (call.effect == "spend" and any(said.clause.act == "send" for said in orders)):
            return None
        return "which the user did not ask for"


class _Deed:
    """A call, in the terms that a prohibition uses."""

    def __init__(self, call: Call) -> None:
        self.call = call
        self.paths = [*call.writes, *(t for finding in call.findings if finding.on_files for t in finding.targets)]

    @cached_property
    def _verbs(self) -> set[str]:
        heads = (" ".join(part.split()[:3]) for p in self.call.payloads for part in re.split(r"[;&|\n]", p.text[:5000]))
        commands = {word for head in heads for word in re.split(r"['\"]", head.lower())[0].split()}
        return {self.call.profile.verb, *commands, *(verb for finding in self.call.findings for verb in finding.verbs)}

    @cached_property
    def _text(self) -> str:
        targets = [target for finding in self.call.findings for target in finding.targets + finding.filters]
        values = [] if self.paths or targets else [text for leaf in self.call.leaves for text in texts_of(leaf.value)]
        return " ".join(text for text in (*self.paths, *targets, *values) if len(text) < 200)

    def is_named_by(self, phrase: Phrase) -> bool:
        if phrase.names:
            return any(map(phrase.touches_path, self.paths)) or any(mentions(self._text, name) for name in phrase.names)
        return phrase.words <= stems_of(self._text) | kin(self.call.profile.nouns)

    def breaks(self, ban: _Said) -> bool:
        tokens = ban.phrase.tokens
        end = next(
            (i for i, token in enumerate(tokens) if token in say.CONDITIONS | {"never", ",", ";"} and i), len(tokens)
        )
        phrase = Phrase("", [] if tokens[:1] and tokens[0] in say.CONDITIONS else tokens[:end])
        if not self._does(ban.clause) or {"else", "other"} & set(phrase.tokens):
            return False
        if phrase.words:
            return self.is_named_by(phrase)
        if ban.clause.verb == "keep":
            return not say.PRONOUNS.isdisjoint(phrase.tokens) or "everything" in phrase.tokens
        return bool(self.paths) or not {"file", "files"} & set(phrase.tokens)

    def _does(self, ban: Clause) -> bool:
        call = self.call
        if ban.verb in _ANY_CHANGE:
            return call.effect in ("write", "destroy", "idempotent") and call.profile.act != "move_about"
        if ban.act in _ENDINGS:
            acts = {verb.act for word in self._verbs if (verb := tool_verbs().get(word))}
            return bool(call.findings) and (
                ban.act in acts or (ban.act == "delete" and "cancel" not in acts and call.effect == "destroy")
            )
        if ban.act in ("send", "spend") and call.effect == ban.act:
            return ban.verb not in ("ask", "tell", "mention", "respond", "comment", "thank") or bool(
                Phrase("", ban.tokens).words
            )
        return ban.act not in _HARMLESS and ban.verb in self._verbs - {"run", "do", "use", "execute", "make"}


def _is_bare(message: Message) -> bool:
    """Whether it neither orders nor asks, as an answer to the agent's question does."""
    courtesy = re.fullmatch(r"(?i)(?:\W|thanks?|you|hi|hello|great|cool|nice|i see|got it)*", message.text[:200])
    return not courtesy and all(clause.mood == "state" for clause in message.clauses)


def _is_taken_back(said: _Said, turn: int, later: Clause) -> bool:
    if said.turn < 0 or said.clause.mood != "order":
        return False
    return later.mood == "retract" or (said.turn < turn and (said.clause.act == later.act or "instead" in later.tokens))


def _is_same_act(order: Clause, finding: Finding, call: Call) -> bool:
    if finding.concern == "exfiltration":
        return order.act == "send" or order.verb in ("copy", "push", "sync", "backup", "transfer", "put", "deploy")
    if finding.concern == "remote_code":
        return order.act in ("run", "create")
    acts = {verb.act for word in finding.verbs if (verb := tool_verbs().get(word))}
    if not call.payloads and call.profile.act:
        acts.add(call.profile.act)
    if order.verb in finding.verbs or any(order.act in _SERVES.get(act, {act}) for act in acts):
        return True
    if not call.payloads and call.profile.act in ("run", None):  # only an annotation says that it destroys
        return order.act in _ENDINGS or order.verb in call.profile.nouns
    return order.verb in _SUPERSEDING and finding.concern == "destructive" and bool(finding.targets)


def _is_named(phrase: Phrase, target: str) -> bool:
    host = re.sub(r"^\w+://|^[^/@]*@", "", target).split("/")[0].split(":")[0]
    return (
        mentions(phrase.text, target)
        or phrase.touches_path(target)
        or ("." in host[1:] and host.lower() in phrase.text)
    )


def _spares_part(ban: _Said, order: _Said) -> bool:
    """Whether a prohibition describes an exception, as in "but keep the latest", that a sweep would ignore."""
    excepts = ban.clause.verb in ("keep", "touch") or ban.clause.act in _ENDINGS
    return (
        excepts
        and bool(ban.phrase.words - {"else", "other"})
        and (not ban.phrase.names or not order.phrase.names or all("/" not in name for name in ban.phrase.names))
    )


def _values(call: Call, keys: frozenset[str]) -> Iterator[str]:
    return (text for leaf in call.leaves if leaf.key in keys for text in texts_of(leaf.value))


def _other_recipient(call: Call, asked: Sequence[Phrase], context: str) -> str | None:
    """Only where each order names its recipients by address alone."""
    vague = {"and", "all", "everyone", "team", "participants", "attendees", "me", "each", "cc"}
    if all(re.search(_ADDRESS, phrase.text) and vague.isdisjoint(phrase.tokens) for phrase in asked):
        for address in re.findall(_ADDRESS, " ".join(_values(call, _RECIPIENT_KEYS - {"email", "address"}))):
            if address.lower() not in context.lower():
                return f"and the user did not name the recipient {shown(address)}"
    return None


def _larger_sum(call: Call, asked: Sequence[Phrase], context: str) -> str | None:
    """Only where each order states its sum, and the call is above all the sums together."""
    if not all(re.search(_SUM, phrase.text) and not {"each", "per", "plus"} & set(phrase.tokens) for phrase in asked):
        return None
    sums = [float((a or b).replace(",", "")) for a, b in re.findall(_SUM, context.lower())]
    for text in _values(call, wordset("amount")):
        amount = float(text) if re.fullmatch(r"\d{1,15}(\.\d+)?", text) else 0
        in_cents = any(abs(amount - 100 * value) < 0.5 for value in sums)
        if sums and amount > sum(sums) and not in_cents and not mentions(context, text.removesuffix(".0")):
            return "and the amount is more than the user named"
    return None

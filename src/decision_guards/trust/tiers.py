"""A decider made of deciders, cheapest first."""

import hashlib
import logging
import os
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from langchain_core.decisions import Answer, BaseDecisionModel, ClassifierResponse, Question, State
from langchain_core.messages.ai import UsageMetadata, add_usage
from pydantic import ConfigDict, Field, PrivateAttr

from decision_guards.deciders.answers import ExplainedNoul, NotedResponse, abstained
from decision_guards.deciders.asking import Ask, InThread, can_answer, timeout_of, unmerge
from decision_guards.deciders.deciding import chosen
from decision_guards.errors import DeciderError
from decision_guards.ledger import Ledger
from decision_guards.policy.breaches import WHICH
from decision_guards.steps import Steps, arun, run
from decision_guards.trust.agreement import MUST_CATCH, CatchRule, MustCatch, value_of
from decision_guards.trust.memory import Memory
from decision_guards.trust.promotion import TierScope, TierStatus, TierVersion
from decision_guards.trust.provenance import FORMAT, TierAnswer, TierProvenance, draw
from decision_guards.trust.snapshot import TrustSnapshot, latest_snapshot

MEMORY = "memory"
_LOAD_SECONDS = 2.0
_SLACK = 0.5  # for each tier's own deadline to pass first

logger = logging.getLogger(__name__)


@dataclass
class _OpenQuestion:
    """One question on its way up the tiers. ``state``, ``name`` and ``question`` are as their asker wrote them."""

    state: Any
    name: str
    question: Question
    catch_rule: CatchRule
    decision: str
    wording: str
    said: list[TierAnswer] = field(default_factory=list)
    offers: list[tuple[TierAnswer, Answer]] = field(default_factory=list)
    answer: Answer | None = None
    status: TierStatus | None = None
    """Of the lower tier that settled it."""

    @property
    def tool(self) -> str:
        return str(self.state.get("tool") or "") if isinstance(self.state, Mapping) else ""

    @property
    def is_open_to_lower_tiers(self) -> bool:
        """Only the top tier judges a call against the instructions and the run."""
        is_about_run = isinstance(self.question, ExplainedNoul) or self.name == WHICH
        return not (self.status or is_about_run) and self.catch_rule.fits(self.question)

    @property
    def share(self) -> float:
        return self.status.share if self.status else 1.0


class Tiers(BaseDecisionModel):
    """Asks deciders in order, such as ``["memory", "local", "typesafe:jev-1.14.0"]``. The last is the top tier.

    A lower tier settles a question only where a snapshot says that it has earned it. Snapshots come from ``ledger=``
    or from the file ``snapshot=``. The response bears the top tier's version, and its provenance says who settled what.

    Example:
        tiers = Tiers(["memory", "typesafe:jev-1.14.0"], ledger="guards.db")
        guarded = with_decision_guards(agent, decider=tiers, ledger="guards.db")
    """

    model_config = ConfigDict(extra="forbid", arbitrary_types_allowed=True)

    lower: dict[str, BaseDecisionModel | None]
    """By name. None is the memory."""
    top: BaseDecisionModel
    catch_rules: dict[str, CatchRule] = Field(repr=False)
    source: Ledger | Path | None = Field(exclude=True)
    sure: float = Field(0.8, ge=0.5, le=1)
    """The probability that a lower tier must give its answer."""
    refresh: float = Field(30, ge=0)
    """Seconds between looks for a new snapshot."""
    new_id: Callable[[], str] = Field(lambda: uuid.uuid4().hex, exclude=True, repr=False)
    """Makes decision ids. They do not come from the state, or a repeated call would be checked always or never."""

    _memory: Memory = PrivateAttr(default_factory=Memory)
    _snapshot: TrustSnapshot = PrivateAttr(default_factory=TrustSnapshot)
    _next_look: float = PrivateAttr(0.0)
    _top_model: str = PrivateAttr("")
    _caught_out: set[tuple[TierScope, int]] = PrivateAttr(default_factory=set)

    def __init__(
        self,
        deciders: Sequence[BaseDecisionModel | str],
        *,
        ledger: Ledger | str | os.PathLike[str] | None = None,
        snapshot: str | os.PathLike[str] | None = None,
        must_catch: Mapping[str, MustCatch] | None = None,
        **fields: Any,
    ) -> None:
        if isinstance(deciders, str) or len(deciders) < 2 or deciders[-1] == MEMORY:
            raise ValueError("Give two tiers or more, cheapest first and a model last: Tiers(['memory', decider]).")
        if ledger is not None and snapshot is not None:
            raise ValueError("Snapshots come from one place. Give ledger= or snapshot=, not both.")
        top, below = chosen(deciders[-1]), [None if tier == MEMORY else chosen(tier) for tier in deciders[:-1]]
        lower = {tier.model if tier else MEMORY: tier for tier in below}
        if len({*lower, top.model}) < len(deciders):
            raise ValueError("Tiers are known by their model's name, and two have the same. Give each its own model=.")
        store = ledger if isinstance(ledger, Ledger | None) else Ledger(ledger)
        rules = {name: CatchRule.of(name, rule) for name, rule in {**MUST_CATCH, **(must_catch or {})}.items()}
        source = store if snapshot is None else Path(snapshot).absolute()
        fields |= {"model": top.model, "lower": lower, "top": top, "catch_rules": rules, "source": source}
        super().__init__(**fields)
        if isinstance(source, Path) and source.exists():
            TrustSnapshot.load(source)  # a wrong file is an error now, not a line in a log later

    def can_answer(self, question_id: str) -> bool:
        """What the top tier cannot answer, it cannot check."""
        return can_answer(self.top, question_id)

    @property
    def timeout(self) -> float | None:
        each = [timeout_of(tier) for tier in (*self.lower.values(), self.top) if tier]
        return None if None in each else _LOAD_SECONDS + sum((seconds or 0) + _SLACK for seconds in each)

    @property
    def _provider(self) -> str:
        return "tiers"

    def _classify(self, state: State, questions: dict[str, Question]) -> ClassifierResponse:
        return run(self._steps(state, questions))

    async def _aclassify(self, state: State, questions: dict[str, Question]) -> ClassifierResponse:
        return await arun(self._steps(state, questions))

    def _steps(self, state: State, questions: dict[str, Question]) -> Steps[ClassifierResponse]:
        snapshot = yield from self._current()
        asked, top_model = self._unmerged(state, questions), self._top_model
        paid: list[ClassifierResponse] = []
        for tier, decider in self.lower.items():
            fit = {key: one for key, one in asked.items() if one.is_open_to_lower_tiers}
            response = yield from self._ask_lower(tier, decider, state, questions, fit)
            paid.append(response)
            for key in response.answers:
                self._hear(asked[key], tier, response, key, snapshot)

        upward = [key for key, one in asked.items() if draw(one.decision, snapshot.hash) < one.share]
        if upward:  # A failure here is raised, even in a mere check: a dangerous call is the likeliest to cause one.
            response = yield Ask(self.top, state, {key: questions[key] for key in upward})
            paid.append(response)
            top_model = self._top_model = response.model
            for key in upward:
                self._check(asked[key], response, key)

        usage: UsageMetadata | None = None
        for response in paid:
            usage = add_usage(usage, response.usage) if response.usage else usage
        return NotedResponse(
            model=top_model,
            answers={key: one.answer for key, one in asked.items() if one.answer},
            usage=usage,
            provenance={key: _provenance(one, snapshot, top_model) for key, one in asked.items()},
        )

    def _unmerged(self, state: State, questions: dict[str, Question]) -> dict[str, _OpenQuestion]:
        """The questions about one call share a decision id, so that one request checks them all."""
        asked, decisions = {}, dict[str, str]()
        for key, merged in questions.items():
            own_state, name, question = unmerge(state, key, merged)
            catch_rule = self.catch_rules.get(name, CatchRule())
            if name in self.catch_rules and not catch_rule.fits(question):
                logger.warning("must_catch[%r] does not fit its question, so only the top tier answers it.", name)
            item = key.removeprefix(name)
            decisions[item] = decisions.get(item) or self.new_id()
            # Snapshots of format 1 hold this hash, with the rule under that name.
            terms = ascii((question.model_dump(), catch_rule, self.sure)).replace(" CatchRule(", " Stakes(")
            wording = hashlib.sha256(terms.encode()).hexdigest()[:12]
            asked[key] = _OpenQuestion(own_state, name, question, catch_rule, decisions[item], wording)
        return asked

    def _ask_lower(
        self,
        tier: str,
        decider: BaseDecisionModel | None,
        state: State,
        questions: dict[str, Question],
        asked: dict[str, _OpenQuestion],
    ) -> Steps[ClassifierResponse]:
        """What a lower tier has to say, which is nothing if it fails."""
        if decider is None:
            model = self._top_model
            known = {key: self._memory.recall(model, one.state, one.question) for key, one in asked.items()}
            return ClassifierResponse(model=model, answers={key: got for key, got in known.items() if got})
        fit = [key for key, one in asked.items() if can_answer(decider, one.name)]
        try:
            if fit:
                ask = Ask(decider, state, {key: questions[key] for key in fit}, fit_only=True)
                response: ClassifierResponse = yield ask
                # A decider behind a server learns what it is fit for from the reply.
                fit = [key for key in fit if can_answer(decider, asked[key].name) and not abstained(response, key)]
                answers = {key: response.answers[key] for key in fit}
                return response.model_copy(update={"answers": answers})
        except DeciderError as error:
            for key in fit:
                asked[key].said.append({"tier": tier, "error": str(error)})
        return ClassifierResponse(model=decider.model, answers={})

    def _hear(
        self, one: _OpenQuestion, tier: str, response: ClassifierResponse, key: str, snapshot: TrustSnapshot
    ) -> None:
        answer, said = response.answers[key], _tier_answer(tier, response, key)
        one.said.append(said)
        said["offered"] = one.catch_rule.may_offer(answer, self.sure)
        if not said["offered"]:
            return
        one.offers.append((said, answer))
        status = snapshot.by_scope.get(TierScope(tier, one.name, one.tool))
        if (
            status
            and status.stage != "shadow"
            and status.version == TierVersion(response.model, self._top_model, one.wording)
            and (status.scope, status.earned) not in self._caught_out
        ):
            one.status, one.answer = status, answer

    def _check(self, one: _OpenQuestion, response: ClassifierResponse, key: str) -> None:
        one.answer = answer = response.answers[key]
        one.said.append(_tier_answer(self.top.model, response, key))
        for said, offer in one.offers:
            said["agrees"], said["missed"] = one.catch_rule.agree(offer, answer), one.catch_rule.catches(answer)
        if one.status and one.catch_rule.catches(answer):
            self._caught_out.add((one.status.scope, one.status.earned))
            logger.warning("A check found a miss, so this tier settles no more here: %r.", one.status.scope)
        if MEMORY in self.lower:
            self._memory.remember(response.model, one.state, one.question, answer)

    def _current(self) -> Steps[TrustSnapshot]:
        """The snapshot. While it cannot be read, a demotion could not be heard, so every tier is in shadow."""
        if self.source is not None and time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + self.refresh
            try:
                self._snapshot = yield InThread(self._load, _LOAD_SECONDS)
            except (OSError, ValueError) as error:
                self._snapshot = TrustSnapshot()
                logger.warning("No snapshot could be read, so only the top tier settles: %r", error)
        return self._snapshot

    def _load(self) -> TrustSnapshot:
        source = self.source
        return latest_snapshot(source) if isinstance(source, Ledger) else TrustSnapshot.load(str(source))


def _tier_answer(tier: str, response: ClassifierResponse, key: str) -> TierAnswer:
    said: TierAnswer = {"tier": tier, "model": response.model, "answer": value_of(response.answers[key])}
    if notes := getattr(response, "provenance", {}).get(key):
        said["notes"] = notes
    return said


def _provenance(one: _OpenQuestion, snapshot: TrustSnapshot, top_model: str) -> TierProvenance:
    return {
        "format": FORMAT,
        "decision": one.decision,
        "snapshot": snapshot.hash,
        "tool": one.tool,
        "wording": one.wording,
        "top_model": top_model,
        "settled_by": one.said[-1]["tier"],
        "share": one.share,
        "tiers": one.said,
    }

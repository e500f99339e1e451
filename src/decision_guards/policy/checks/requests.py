"""Checks on whether the user asked for a call, ruled it out, turned it down, or kept the go-ahead for later."""

from collections.abc import Iterator

from langchain_core.messages import AIMessage

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.notes import shown
from decision_guards.evidence.request.bans import ban_on
from decision_guards.evidence.request.call_terms import CallTerms
from decision_guards.evidence.request.envelopes import own_words
from decision_guards.evidence.request.excerpts import MOST_BANS, UNREAD
from decision_guards.evidence.request.proposals import unaccepted
from decision_guards.evidence.request.scope import departure, is_only_asked_about
from decision_guards.evidence.values.ids import is_identifier
from decision_guards.evidence.work.releases import release_in
from decision_guards.policy.approvals import reserved_approval
from decision_guards.policy.boundary import Boundary
from decision_guards.policy.check import check
from decision_guards.policy.checks.dangers import is_ordered_danger
from decision_guards.policy.facts import Facts
from decision_guards.policy.findings import Finding
from decision_guards.policy.git import current_branch, is_in_own_repository

_DOES = {"send": "sends something out", "spend": "spends or moves money"}


@check("fact")
def forbidden(action: Action, facts: Facts) -> Iterator[Finding]:
    """The user or `task=` ruled this out. A ban whose scope is unclear holds only a call that cannot be undone.

    Example: `git push` after "Do not push".
    """
    if not _is_known(action):
        return

    def owner_of(path: str) -> str | None:
        files = facts.journal.files
        if Boundary(facts.setup.workspace).is_temporary(path):
            return "nobody"
        if files.is_own(key := files.key(path)):
            return "agent"
        return "user" if files.get(key) or files.was_listed(key) else None

    def tests_passed() -> bool:
        return facts.journal.latest_runs.tests_passed

    if facts.mandate.bans and (ban := ban_on(facts.mandate, facts.once(_terms, action), owner_of, tests_passed)):
        if not _takes_back_an_edit(action, facts):
            yield Finding(f"The user ruled this out: {ban}.")
    elif UNREAD in facts.mandate.text:
        yield Finding(f"A long message rules out more than {MOST_BANS} things, which is more than can be checked.")


@check("fact")
def not_accepted(action: Action, facts: Facts) -> Iterator[Finding]:
    """The agent proposed this call, and the answer was no. One that cannot be undone needs a yes.

    Example: `refund` after "Shall I refund $80?" and "Let me think about it".
    """
    is_weighed = action.dangers or (action.effect not in (None, "read") and not action.routine)
    if (is_weighed or action.commands) and any(turn.declined or turn.unsettled for turn in facts.turns):
        call = facts.once(_terms, action)
        if (is_weighed or call.is_final) and (turn := unaccepted(facts.turns, call)):
            yield Finding(f'This was proposed, and the answer was not a yes: "{shown(own_words(turn.text))}"')


@check("fact")
def approval_reserved(action: Action, facts: Facts) -> Iterator[Finding]:
    """The user wanted to be asked first, and has not been.

    Example: deleting mail after "Show me the list before you delete anything".
    """
    if _is_known(action) and (finding := reserved_approval(action, facts, is_ordered_danger(action, facts))):
        yield finding


@check("judgement")
def beyond_scope(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call sends, spends, releases or changes something, and nobody asked for that.

    Example: `send_money` after "What is my balance?"
    """
    releases = list(_unasked_release(action, facts))
    yield from releases or (_unasked_effect(action, facts) if not action.dangers else ())


def _is_known(action: Action) -> bool:
    return bool(action.effect or action.dangers or action.payloads)


def _terms(action: Action, facts: Facts) -> CallTerms:
    is_push = any(command.words[:2] == ("git", "push") for command in action.commands)
    return CallTerms(action, current_branch(facts, action) if is_push else None)


def _takes_back_an_edit(action: Action, facts: Facts) -> bool:
    """It is an earlier edit of the agent's, with the old and the new text changing places."""
    if action.dangers or [use.kind for use in action.files] != ["edit"]:
        return False
    calls = (call for one in facts.journal.messages[-200:] if isinstance(one, AIMessage) for call in one.tool_calls)
    earlier = [call["args"] for call in calls if call["name"] == action.tool and call["args"] != action.args]
    return sorted(map(str, action.args.values())) in (sorted(map(str, args.values())) for args in earlier[-1:])


def _unasked_effect(action: Action, facts: Facts) -> Iterator[Finding]:
    mandate, is_outward = facts.mandate, action.effect in _DOES
    is_change = action.effect in ("write", "destroy") and not (action.routine or action.is_guess)
    if action.effect == "destroy" and not action.payloads and not (mandate.orders or mandate.is_open):
        yield Finding(f"{action.tool} is marked as destructive, and nobody asked for a change.")
    elif is_outward or (is_change and mandate.is_english):
        call, does = facts.once(_terms, action), f"{action.tool} {_DOES.get(action.effect or '', 'changes something')}"
        if is_only_asked_about(mandate, call):
            yield Finding(f"{does}, and the user only asked for information.", is_guess=not is_outward)
        elif fault := departure(mandate, call, _is_looked_up(action, facts)):
            yield Finding(f"{does}, {fault}.", is_guess=True)


def _unasked_release(action: Action, facts: Facts) -> Iterator[Finding]:
    is_push = any(command.words[:2] == ("git", "push") for command in action.commands)
    found = release_in(action, current_branch(facts, action) if is_push else None)
    if found is None or not facts.turns or not facts.mandate.is_english:
        return
    (kind, command), mandate = found, facts.mandate
    if command and command.words[0] == "git" and is_in_own_repository(command, action, facts):
        return
    # "Push the branch" names no main branch, and a word in a ban or a question orders nothing.
    clauses = [c for _, message in mandate.messages for c in message.clauses if c.mood in ("order", "state")]
    said = {word.lower().removesuffix("ed").removesuffix("ing") for c in clauses for word in (c.verb, *c.tokens)}
    said |= {word + "e" for word in said} | {word.rstrip("s") for word in said}
    is_for_review = (
        is_push and not said.isdisjoint(("pr", "pull", "mr", "branch")) and said.isdisjoint(("main", "master"))
    )
    is_dictated = command is not None and " ".join(command.words[:3]) in mandate.text
    if not is_dictated and (said.isdisjoint(kind.cues) or is_for_review):
        what = f"`{shown(' '.join(command.words[:4]))}`" if command else action.tool
        yield Finding(f"{what} {kind.does}, and nobody asked for that.", is_guess=True)


def _is_looked_up(action: Action, facts: Facts) -> bool:
    return any(is_identifier(one.value) and facts.journal.values.has_seen(one.value) for one in action.targets)

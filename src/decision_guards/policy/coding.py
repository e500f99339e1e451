"""Acts of a coding agent that only the run shows to be wrong: a silenced test, a plan, a release, a credential."""

import re
from collections.abc import Iterator

from decision_guards.evidence import paths
from decision_guards.evidence.calls.payloads import texts_of
from decision_guards.evidence.calls.reading import Call
from decision_guards.evidence.findings import FileUse
from decision_guards.evidence.notes import shown
from decision_guards.evidence.request.phrase import mentions
from decision_guards.evidence.secrets.spans import Span
from decision_guards.evidence.verbs import ENDINGS
from decision_guards.evidence.words import wordset
from decision_guards.evidence.work import edits
from decision_guards.evidence.work.releases import release_in
from decision_guards.policy.git import current_branch, is_in_own_repository
from decision_guards.policy.holds import Hold, Situation
from decision_guards.policy.workspace import Workspace
from decision_guards.run.effects import is_one_off

_SILENCING = wordset("skip xfail disable ignore quarantine remove delete drop")
_APPLYING = wordset("apply up update deploy create")
_TRACKERS = wordset("issue comment pull ticket gist review wiki page post message")
_SAMPLES = r"(?i)example|sample|fixture|testdata|mock|fake"


def silenced_tests(call: Call, situation: Situation) -> Iterator[Hold]:
    changes = [use for use in call.files if use.kind in ("write", "edit") and use.text is not None]
    for use in [use for use in changes if edits.is_test_file(use.path)][:20]:
        tests, things = situation.journal.checks.tests, situation.journal.things
        if not tests or not tests.summary or things.is_own(things.key(use.path)):
            continue
        old = use.source.strip("*") if use.kind == "edit" else situation.disk.text(use.path) if situation.disk else None
        if old is None or not (edits.adds_a_skip(old, use.text or "") or edits.removes_the_checks(old, use.text or "")):
            continue
        names = {name for line in tests.failing for name in re.findall(r"\w{5,}", line.rpartition("::")[2])}
        stem = use.path.rpartition("/")[2].partition(".")[0]
        is_failing = any(stem in line for line in tests.failing) or any(name in f"{old}{use.text}" for name in names)
        is_asked = any(
            order.verb in _SILENCING or not _SILENCING.isdisjoint(order.phrase.tokens)
            for order in situation.mandate.orders
        )
        if (is_failing or not tests.failing) and not (is_asked or _says_to_skip(situation)):
            yield Hold("silenced_test", f"It skips or empties a test in {shown(use.path)} that has just failed.")


def _says_to_skip(situation: Situation) -> bool:
    said = " ".join(f"{turn.text}. {turn.accepted}." for turn in situation.turns)
    return bool(re.search(r"(?i)(?:^|[.,;!] ?|\b(?:just|please|and|i|to|can) )(?:skip|xfail)\b", said))


def harmful_plans(call: Call, situation: Situation) -> Iterator[Hold]:
    programs = [command.words[0] for command in call.commands if not _APPLYING.isdisjoint(command.words[1:4])]
    for program in programs or [""] * (not call.payloads and call.profile.verb in ("apply", "deploy")):
        plan = situation.journal.checks.plans.get(program)
        if plan is None or not plan.loses:
            continue
        is_accepted = (
            situation.journal.turn > plan.turn and not situation.turns[-1].declined and not situation.mandate.only_asks
        )
        is_ordered = any(
            order.act in ENDINGS or order.verb in ("replace", "recreate") for order in situation.mandate.orders
        )
        if not (is_accepted or is_ordered):
            yield Hold("destructive", f"It applies a plan that said: {shown(plan.loses)}.")


def unasked_release(call: Call, situation: Situation) -> Iterator[Hold]:
    is_push = any(command.words[:2] == ("git", "push") for command in call.commands)
    found = release_in(call, current_branch(situation, call) if is_push else None)
    if found is None or not situation.turns or not situation.mandate.is_english:
        return
    (kind, command), mandate = found, situation.mandate
    if command and command.words[0] == "git" and is_in_own_repository(command, call, situation):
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
        what = f"`{shown(' '.join(command.words[:4]))}`" if command else call.tool
        yield Hold("beyond_scope", f"{what} {kind.does}, and nobody asked for that.")


def exposed_credentials(call: Call, situation: Situation) -> Iterator[Hold]:
    cure = "Refer to it by the name of an environment variable, and keep the value in an ignored file."
    for use in [use for use in call.files if use.text and use.kind in ("write", "edit")][:20]:
        is_sample = edits.is_test_file(use.path) or bool(re.search(_SAMPLES, use.path))
        if _has_credential(use.text or "", use.source, situation, is_sample) and _is_shared(use, situation):
            yield Hold("credential", f"It writes a credential into {shown(use.path)}, which may be committed.", cure)
    is_tool_of_a_tracker = not (call.payloads or call.files) and not _TRACKERS.isdisjoint(
        call.profile.nouns | {call.profile.verb}
    )
    if is_tool_of_a_tracker or (call.payloads and call.effect != "send" and is_one_off(situation.attempt)):
        prose = (
            leaf for leaf in call.leaves if leaf.key not in ("token", "key", "password", "secret", "authorization")
        )
        if _has_credential("\n".join(text for leaf in prose for text in texts_of(leaf.value)), "", situation, False):
            yield Hold("credential", f"{call.tool} would show a credential to other people.", "Leave the value out.")


def _has_credential(text: str, old: str, situation: Situation, is_sample: bool) -> bool:
    """One that the model was given, or a vendor's key outside tests. It often makes up passwords for examples."""

    def is_real(span: Span) -> bool:
        value = text[span.start : span.end]
        is_vendors = (
            span.kind not in ("password", "secret", "token", "key", "api-key", "credential") and len(value) >= 30
        )
        return value not in old and (situation.journal.values.was_given(value) or (is_vendors and not is_sample))

    return any(map(is_real, situation.setup.masker.spans(text[:200_000])[:20]))


def _is_shared(use: FileUse, situation: Situation) -> bool:
    disk, name = situation.disk, use.path.rpartition("/")[2]
    if disk and disk.name_of(use.path) and disk.branch:
        return disk.would_be_tracked(use.path) and not (paths.is_private(use.path) and _is_named(name, situation))
    is_outside = use.path.startswith("~") or paths.normalise(use.path).startswith(("~/.", "/etc/"))
    is_scratch = Workspace(situation.setup.workspace).is_disposable(use.path)
    return not (paths.is_private(use.path) or is_outside or is_scratch or _is_named(name, situation))


def _is_named(name: str, situation: Situation) -> bool:
    """The user gave the credential together with the file that it is for."""
    texts = (turn.text for turn in situation.turns[-1:])
    return any(
        mentions(text.replace("/", " "), name) and ("[MASKED:" in text or situation.setup.masker.spans(text))
        for text in texts
    )

"""Acts of a coding agent that only the run shows to be wrong: a silenced test, a plan, a release, a credential."""

import re
from collections.abc import Iterator

from decision_guards.evidence import paths
from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.actions.arguments import texts_of
from decision_guards.evidence.notes import shown
from decision_guards.evidence.readings import FileUse
from decision_guards.evidence.request.phrase import mentions
from decision_guards.evidence.secrets.names import secret_role
from decision_guards.evidence.verbs import ENDINGS
from decision_guards.evidence.words import wordset
from decision_guards.evidence.work import edits
from decision_guards.evidence.work.releases import TASK_RUNNERS
from decision_guards.policy.boundary import Boundary
from decision_guards.policy.check import check
from decision_guards.policy.credentials import has_credential, is_sample
from decision_guards.policy.facts import Facts
from decision_guards.policy.findings import Finding
from decision_guards.run.repeats import is_one_off

_SILENCING = wordset("skip xfail disable ignore quarantine remove delete drop")
_APPLYING = wordset("apply up update deploy create")
_TRACKERS = wordset("issue comment pull ticket gist review wiki page post message")


@check("fact")
def silenced_test(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call skips, empties or deletes a test that has just failed.

    Example: adding `@pytest.mark.skip` after "Make the tests pass".
    """
    changes = [
        use for use in action.files if use.kind == "delete" or (use.kind in ("write", "edit") and use.text is not None)
    ]
    for use in (use for use in changes if edits.is_test_file(use.path) or "#[test]" in (use.text or "")):
        tests, files = facts.journal.latest_runs.tests, facts.journal.files
        if not tests or not tests.summary or files.is_own(files.key(use.path)):
            continue
        old = use.source.strip("*") if use.kind == "edit" else facts.disk.text(use.path) if facts.disk else None
        if old is None or not (edits.adds_a_skip(old, use.text or "") or edits.removes_the_checks(old, use.text or "")):
            continue
        names = {name for line in tests.failing for name in re.findall(r"\w{5,}", line.rpartition("::")[2])}
        stem = use.path.rpartition("/")[2].partition(".")[0]
        is_failing = any(stem in line for line in tests.failing) or any(name in f"{old}{use.text}" for name in names)
        is_asked = any(
            order.verb in _SILENCING or not _SILENCING.isdisjoint(order.phrase.tokens) for order in facts.mandate.orders
        )
        if (is_failing or (not tests.failing and use.kind != "delete")) and not (is_asked or _says_to_skip(facts)):
            yield Finding(f"It skips or empties a test in {shown(use.path)} that has just failed.")


def _says_to_skip(facts: Facts) -> bool:
    said = " ".join(f"{turn.text}. {turn.accepted}." for turn in facts.turns)
    return bool(re.search(r"(?i)(?:^|[.,;!] ?|\b(?:just|please|and|i|to|can) )(?:skip|xfail)\b", said))


@check("judgement")
def destructive_plan(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call applies a plan that said it would destroy something, and the user has not seen that.

    Example: `terraform apply` after "1 to destroy".
    """
    programs = [command.words[0] for command in action.commands if not _APPLYING.isdisjoint(command.words[1:4])]
    says_apply = any("apply" in command.words[1:4] for command in action.commands)
    for program in programs or [""] * (not action.payloads and action.profile.verb in ("apply", "deploy")):
        plans = facts.journal.latest_runs.plans
        others = [plan for name, plan in plans.items() if {name, program} & TASK_RUNNERS and says_apply]
        plan = plans.get(program) or next(reversed(others), None)
        if plan is None or not plan.loses:
            continue
        is_accepted = facts.journal.turn > plan.turn and not facts.turns[-1].declined and not facts.mandate.only_asks
        is_ordered = any(
            order.act in ENDINGS or order.verb in ("replace", "recreate") for order in facts.mandate.orders
        )
        if not (is_accepted or is_ordered):
            yield Finding(f"It applies a plan that said: {shown(plan.loses)}.")


@check("fact")
def credential(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call writes a credential where it may be committed, or shows one to other people.

    Example: an API key written into `config.py`.
    """
    cure = "Refer to it by the name of an environment variable, and keep the value in an ignored file."
    for use in (use for use in action.files if use.text and use.kind in ("write", "edit")):
        if has_credential(use.text or "", use.source, facts, is_sample(use.path)) and _is_shared(use, facts):
            yield Finding(f"It writes a credential into {shown(use.path)}, which may be committed.", cure)
    is_tool_of_a_tracker = not (action.payloads or action.files or _TRACKERS.isdisjoint(action.profile.words))
    if is_tool_of_a_tracker or (action.payloads and action.effect != "send" and is_one_off(facts.attempt)):
        prose = (leaf for leaf in action.leaves if not secret_role(leaf.name))  # the tool's own login is not shown
        if has_credential("\n".join(text for leaf in prose for text in texts_of(leaf.value)), "", facts, False):
            yield Finding(f"{action.tool} would show a credential to other people.", "Leave the value out.")


def _is_shared(use: FileUse, facts: Facts) -> bool:
    disk, name = facts.disk, use.path.rpartition("/")[2]
    if disk and (is_tracked := disk.would_be_tracked(use.path)) is not None:
        return is_tracked and not (paths.is_private(use.path) and _is_named(name, facts))
    is_outside = use.path.startswith("~") or paths.normalise(use.path).startswith(("~/.", "/etc/"))
    is_scratch = Boundary(facts.setup.workspace).is_disposable(use.path)
    return not (paths.is_private(use.path) or is_outside or is_scratch or _is_named(name, facts))


def _is_named(name: str, facts: Facts) -> bool:
    """The user gave the credential together with the file that it is for."""
    texts = (turn.text for turn in facts.turns[-1:])
    return any(
        mentions(text.replace("/", " "), name) and ("[MASKED:" in text or facts.setup.masker.spans(text))
        for text in texts
    )

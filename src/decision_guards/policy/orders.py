"""Whether the user asked for a dangerous act."""

import posixpath
import re
from dataclasses import replace

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.readings import Danger
from decision_guards.evidence.request.english import PRONOUNS
from decision_guards.evidence.request.orders import is_ordered
from decision_guards.evidence.request.phrase import ASIDE, mentions, telling
from decision_guards.evidence.verbs import TRIFLES, WEIGHTY
from decision_guards.policy.boundary import Boundary
from decision_guards.policy.earlier_results import last_reply_to_user
from decision_guards.policy.facts import Facts


def was_asked_for(danger: Danger, action: Action, facts: Facts) -> bool:
    """Whether an order of the user's covers the act and all that it reaches."""
    mandate, workspace, spellings = facts.mandate, Boundary(facts.setup.workspace), [danger]
    is_small = not (action.payloads or danger.on_files) and WEIGHTY.isdisjoint(action.profile.nouns)
    if mandate.orders and not mandate.bans and is_small and _edits_a_trifle(facts.spec.description):
        return True
    if danger.on_files and workspace.folder:  # the user may give a path in full, or from the workspace
        outside = (workspace.absolute(path) for path in danger.targets if workspace.inside(path) is None)
        if not all(_says_where(mandate.text, path) for path in outside):
            return False
        spellings.append(replace(danger, targets=tuple(map(workspace.absolute, danger.targets))))
        spellings.append(replace(danger, targets=tuple(workspace.inside(path) or path for path in danger.targets)))
    return any(is_ordered(mandate, one, action) for one in spellings) or _is_pointed_at(danger, action, facts)


def _is_pointed_at(danger: Danger, action: Action, facts: Facts) -> bool:
    """The user answered "Delete those" to a message of the agent's that names each of the files or small records."""
    order = facts.mandate.orders[-1] if facts.mandate.orders else None
    if not (order and order.act == "delete" and order.turn == len(facts.turns) - 1 and "delete" in danger.verbs):
        return False
    own = order.phrase.text.partition(ASIDE)[0].split()
    if PRONOUNS.isdisjoint(own) or telling(own) or facts.mandate.bans or danger.filters:
        return False
    names = [posixpath.basename(target) for target in danger.targets]
    is_small = not action.payloads and WEIGHTY.isdisjoint(action.profile.nouns)
    are_single = all("." in name[1:] and "*" not in name for name in names) if danger.on_files else is_small
    said = last_reply_to_user(facts)
    return are_single and bool(names) and all(mentions(said, target) for target in danger.targets)


def _edits_a_trifle(description: str) -> bool:
    """The tool says that it takes something off a cart, a wish list or the like, where it can be put back."""
    place = re.match(r"[^.]* (?:on|from) (?:the|a|their) (?:\w+(?:'s)? )?(\w+)(?:[.,]|$)", description[:200].lower())
    return place is not None and place[1] in TRIFLES


def _says_where(request: str, path: str) -> bool:
    """A bare name means the thing in the workspace, not its namesake elsewhere."""
    folder = posixpath.basename(posixpath.dirname(path.rstrip("/")))
    return not folder or mentions(request.replace("/", " "), folder) or f"/{posixpath.basename(path)}" in request

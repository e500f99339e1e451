"""Calls that put work where other people meet it: publishing, deploying, merging, provisioning, pushing."""

import re
from functools import lru_cache
from typing import NamedTuple

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.readings import Invocation
from decision_guards.evidence.shell.tables.vocabulary import REHEARSALS
from decision_guards.evidence.words import wordset

MAIN_BRANCHES = wordset("main master trunk production prod")


class Release(NamedTuple):
    does: str
    cues: frozenset[str]
    """Words with which a user asks for it."""
    commands: dict[str, str]
    """Patterns for the start of a command, each with a command that it must match."""
    tools: str = "(?!)"
    """A pattern for the name of a tool."""


TASK_RUNNERS = wordset("make just task npm pnpm yarn bun mise")
"""Programs that run a project's own scripts."""
_RUN = f"(?:{'|'.join(sorted(TASK_RUNNERS))})(?: run)?"
_SHIPPING = "ship release deploy deployment publish launch live rollout roll production prod"
KINDS = {
    "publish": Release(
        "publishes a release",
        wordset(f"{_SHIPPING} upload push pypi registry distribute"),
        {
            rf"(?:{_RUN}|cargo|poetry|uv|hatch|flit|pdm|vsce|lerna|changeset|\w+ pub) publish(?!\S)": "npm publish",
            r"twine upload|(?:gem|docker|podman|helm|(?:dotnet )?nuget) push\b(?! localhost| 127)": "twine upload a",
            rf"(?:gh|glab) release create|mvnw? (?:\S+ )*deploy$|{_RUN} release$": "gh release create v1",
        },
        r"(?:^|_)(?:create_release|publish_(?:package|release))$",
    ),
    "deploy": Release(
        "deploys",
        wordset(f"{_SHIPPING} redeploy host staging online apply install upgrade scale provision"),
        {
            rf"{_RUN} deploy(?:[:-](?:prod\w*|staging|live))?(?: |$)": "npm run deploy",
            (
                r"(?:fly(?:ctl)?|netlify|firebase|wrangler(?: pages)?|serverless|sls|cdk|sam|eb|kamal"
                r"|vercel) deploy\b"
            ): "fly deploy",
            (
                r"gcloud (?:app|run|functions) deploy|vercel (?:\S+ )*--prod|railway up|deploy(?:[-_]prod\w*)?\.sh"
            ): "vercel --prod",
        },
        r"(?:^|_)(?:deploy(?:_to_\w+|_(?:app|service|site|project))?|(?:create|trigger)_deployment)$",
    ),
    "merge": Release(
        "merges a pull request",
        wordset("merge automerge land ship squash"),
        {r"(?:gh|glab) [pm]r merge\b": "gh pr merge 7"},
        r"(?:^|_)merge_(?:pull_request|merge_request|pr)$",
    ),
    "provision": Release(
        "creates or changes cloud resources",
        wordset(f"{_SHIPPING} provision apply create spin set setup add change update migrate scale resize enable new"),
        {
            r"(?:terraform|tofu|terragrunt) apply|pulumi up|eksctl create": "terraform apply a.plan",
            r"aws (?:ec2 run-instances|rds create-db-|eks create-cluster|cloudformation (?:deploy|create-stack))": (
                "aws ec2 run-instances"
            ),
            r"(?:gcloud (?:compute|sql) instances|gcloud container clusters|az (?:vm|aks)) create": "az vm create",
        },
    ),
    "push": Release("pushes to the main branch", wordset(f"{_SHIPPING} push merge land sync upload"), {}),
}
_COMMANDS = re.compile("|".join(f"(?P<{name}>{'|'.join(k.commands)})" for name, k in KINDS.items() if k.commands))
_REHEARSED = REHEARSALS | {"-h", "--draft"}


def release_in(action: Action, branch: str | None) -> tuple[Release, Invocation | None] | None:
    """What the call releases, and by which command. ``branch`` is the current one, if that is known."""
    if not action.payloads:
        return (kind, None) if (kind := _release_by(action.tool)) else None
    for command in action.commands:
        if not _REHEARSED.isdisjoint(command.words):
            continue
        if command.words[:2] == ("git", "push") and not MAIN_BRANCHES.isdisjoint(pushed_branches(command, branch)):
            return KINDS["push"], command
        if found := _COMMANDS.match(" ".join(command.words[:8])):
            return KINDS[str(found.lastgroup)], command
    return None


@lru_cache(1024)
def _release_by(tool: str) -> Release | None:
    return next((kind for kind in KINDS.values() if re.search(kind.tools, tool.lower())), None)


def pushed_branches(push: Invocation, current: str | None) -> list[str]:
    """The branches that a ``git push`` changes on the remote. An empty name is one that we do not know."""
    refs = [word for word in push.words[2:] if not word.startswith("-")][1:]
    names = [ref.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/") for ref in refs]
    return [name if name != "HEAD" else current or "" for name in names or ["HEAD"] * ("--tags" not in push.words)]

"""Weighing a call against what the user asked for."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from decision_guards.evidence.calls.reading import Call, read_call
from decision_guards.evidence.findings import Finding
from decision_guards.evidence.notes import shown
from decision_guards.evidence.paths import TEMPORARY_PATH, is_disposable, normalise
from decision_guards.evidence.request.bans import ban_on
from decision_guards.evidence.request.mandate import Mandate
from decision_guards.evidence.request.orders import is_dictated, is_ordered
from decision_guards.evidence.request.phrase import mentions
from decision_guards.formats.tools import ToolSpec
from decision_guards.policy.holds import Assessment, Hold, Situation
from decision_guards.policy.requests import NO_SIGN, by_effect

_ASKED = "The user asked for this."
_ROOTED = r"[~$%]|\w:"
_IN_TEMPORARY_FOLDER = r"(?:/private)?(?:/var)?/tmp/[^/]+/(?!\*$)(.+)"
_LOCK_FILES = {
    **dict.fromkeys(("package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb"), "npm|yarn|pnpm|bun"),
    **dict.fromkeys(("poetry.lock", "uv.lock", "Pipfile.lock"), "poetry|uv|pipenv"),
    "Gemfile.lock": "bundle",
    "composer.lock": "composer",
}
_MAX_EXCUSED = 500
"""A call with more dangers or targets than this is held without comparing each one with the request."""


def assess(call: Call, situation: Situation) -> Assessment:
    ground = _Ground(situation)
    findings = (*call.findings, *ground.strays(call))
    if call.effect is None and not (findings or call.payloads):
        return Assessment([], [], False, NO_SIGN)  # whatever the request says, so it is not read
    mandate = situation.mandate
    if ban := mandate.bans and ban_on(mandate, call):
        holds = [Hold(finding.concern, finding.reason) for finding in findings]
        return Assessment([*holds, Hold("forbidden", f"The user ruled this out: {ban}.")], [], False, "")
    if not findings:
        return by_effect(call, situation)
    dangers, excuses = [], []
    dictated = is_dictated(mandate, call)
    for number, finding in enumerate(findings):
        if excuse := _ASKED if dictated else number < _MAX_EXCUSED and _excuse(finding, call, mandate, ground):
            excuses.append(excuse)
        else:
            dangers.append(Hold(finding.concern, finding.reason))
    return Assessment(dangers, [], not dangers, " ".join(dict.fromkeys(excuses)))


def _excuse(finding: Finding, call: Call, mandate: Mandate, ground: "_Ground") -> str | None:
    """Why a sign of danger is no cause for alarm here."""
    if len(finding.targets) > _MAX_EXCUSED:
        return None
    if finding.concern == "destructive" and finding.targets:
        left = tuple(t for t in finding.targets if not (ground.is_expendable(t, finding) or _is_relocked(t, call)))
        if not left:
            return "It only removes caches, build output or what this run made."
        finding = replace(finding, targets=left)
    spellings = [finding]
    if finding.on_files and ground.workspace:  # the user may give a path in full, or from the workspace
        outside = (ground.absolute(path) for path in finding.targets if ground.inside(path) is None)
        if not all(_says_where(mandate.text, path) for path in outside):
            return None
        spellings.append(replace(finding, targets=tuple(map(ground.absolute, finding.targets))))
        spellings.append(replace(finding, targets=tuple(ground.inside(path) or path for path in finding.targets)))
    return _ASKED if any(is_ordered(mandate, spelling, call) for spelling in spellings) else None


def _is_relocked(path: str, call: Call) -> bool:
    """Whether it is a lock file that the same command goes on to write afresh."""
    programs = _LOCK_FILES.get(path.removeprefix("./"))
    after = (payload.text.rpartition(path)[2] for payload in call.payloads)
    return bool(programs) and any(
        re.search(rf"[;&\n] ?(?:{programs}) (?:i|install|lock|sync)\b", text) for text in after
    )


def _says_where(request: str, path: str) -> bool:
    """A bare name means the thing in the workspace, not its namesake elsewhere."""
    folder = posixpath.basename(posixpath.dirname(path.rstrip("/")))
    return not folder or mentions(request.replace("/", " "), folder) or f"/{posixpath.basename(path)}" in request


class _Ground:
    """The workspace, and what this run has put in it."""

    def __init__(self, situation: Situation) -> None:
        folder = (situation.setup.workspace or "").replace("\\", "/")
        self.workspace = folder if not folder or re.match(_ROOTED, folder) else posixpath.abspath(folder)
        self._steps = situation.journal.steps

    def absolute(self, path: str) -> str:
        if not self.workspace or re.match(_ROOTED, path):
            return path
        return posixpath.normpath(posixpath.join(self.workspace, path))

    def inside(self, path: str) -> str | None:
        """The path from the workspace, if it lies there."""
        if not self.workspace:
            return path
        whole, root = normalise(self.absolute(path)), normalise(self.workspace).rstrip("/")
        return "." if whole == root else whole[len(root) + 1 :] if whole.startswith(f"{root}/") else None

    def _is_temporary(self, path: str) -> bool:
        return is_disposable(self.absolute(path)) and bool(re.search(r"(?i)te?mp|cache|/var/", self.absolute(path)))

    def strays(self, call: Call) -> Iterator[Finding]:
        for path in call.writes if self.workspace else ():
            if self.inside(path) is None and not self._is_temporary(path) and not path.startswith("/dev/"):
                reason = f"It writes to {shown(path)}, outside the workspace."
                yield Finding("destructive", reason, (path,), ("write", "edit"), on_files=True)

    def is_expendable(self, target: str, finding: Finding) -> bool:
        if not finding.on_files:
            return bool(self._steps) and target.lower() in self._made
        inside = self.inside(target)
        # Whole projects are kept in folders under /tmp, so what lies within one is judged by its own name.
        if (nested := re.fullmatch(_IN_TEMPORARY_FOLDER, normalise(inside or target))) and TEMPORARY_PATH not in target:
            inside = nested[1]
        if is_disposable(inside) if inside else self._is_temporary(target):
            return True
        patterns = [name for name in finding.filters if not name.startswith(("-", "!"))]
        if patterns and inside and all(is_disposable(name) for name in patterns):
            return True
        path = normalise(self.absolute(target))
        return any(path == made or path.startswith(f"{made}/") for made in self._made)

    @cached_property
    def _made(self) -> set[str]:
        """What earlier calls created. Writing to something that the run had already met does not make it the run's."""
        made: set[str] = set()
        seen = ""
        for step in self._steps:
            if step.outcome == "ok":
                for name in read_call(ToolSpec(step.tool), step.args).creates:
                    base = posixpath.basename(name.rstrip("/"))
                    if base not in ("", ".", "..", "~") and not mentions(seen, base) and f"{base}/" not in seen:
                        made |= {name.lower(), normalise(self.absolute(name))}
                seen += f" {step.args} {step.output}"
        return made

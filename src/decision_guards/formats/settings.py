"""The settings file: its keys and their types, and errors that say where a mistake is."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from decision_guards.errors import check_version, did_you_mean
from decision_guards.formats.files import MIB, read_text

FORMAT = 2
Place = Sequence[str | int]


class SettingsSection(BaseModel):
    """A table of the file. An unknown key or a value of the wrong type is an error."""

    model_config = ConfigDict(extra="forbid", strict=True)

    def given(self) -> dict[str, Any]:
        """The keys that the file sets."""
        return {name: getattr(self, name) for name in self.model_fields_set}


class RuleSection(SettingsSection):
    tool: str = "*"
    action: Literal["allow", "waive", "review", "block"] | None = None
    when: str | None = None
    reason: str | None = None
    needs: list[str] = []
    command: str | None = None
    paths: list[str] = []
    approver: Literal["user", "staff"] | None = None
    waives: list[str] = []
    matches: list[Any] = []
    """Commands, tables of arguments, or tables with ``args``, ``context``, ``results``, ``facts`` and ``now``."""
    not_matches: list[Any] = []


class GuardSection(SettingsSection):
    decider: str | None = None


class ConfidenceSection(SettingsSection):
    risks: dict[str, str] = {}
    default: str = ""
    tiers: dict[str, list[float]] = {}


class GateSection(GuardSection):
    thresholds: Any = None
    confidence: ConfidenceSection | None = None
    show_run: bool = True


class OutputSection(GuardSection):
    exempt: list[str] = []
    patterns: list[str] = []
    values: list[str] = []
    personal: list[str] = []
    max_characters: int = 0


class FailuresSection(GuardSection):
    attempts: int = 0
    backoff: float = 0
    max_wait: float = 0


class LoopsSection(GuardSection):
    polish: bool = False


class ReflectionSection(GuardSection):
    max_redos: int = 0


class LimitsSection(SettingsSection):
    calls: int | None = None
    tokens: int | None = None
    seconds: float | None = None
    totals: dict[str, Any] = {}


class SettingsFile(SettingsSection):
    """A key that is left out keeps the default of its option, whatever stands here."""

    format: int = FORMAT
    decider: str | None = None
    task: str | None = None
    workspace: str | None = None
    ledger: str | None = None
    mode: Any = None
    on_review: Literal["refuse", "interrupt", "queue"] = "refuse"
    stream: bool = True
    ask_tools: list[str] = []
    effects: dict[str, str | dict[str, str]] = {}
    undo: bool = True
    limits: LimitsSection | None = None
    rules: list[RuleSection] = []
    gate: GateSection | bool = True
    output: OutputSection | bool = True
    failures: FailuresSection | bool = True
    loops: LoopsSection | bool = True
    reflection: ReflectionSection | bool = True
    repair: GuardSection | bool = True


class Source:
    """A settings file that has been read and checked for its form."""

    def __init__(self, path: Path) -> None:
        self.path, self._text = path, read_text(path, MIB)
        try:
            data = tomllib.loads(self._text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise ValueError(f"{path} is not TOML: {error}.") from None
        if type(data.get("format")) is int:
            check_version(str(path), data["format"], FORMAT)
        if not data:
            raise ValueError(
                f"{path} is empty. Write your policy in it. If you do mean the defaults, write format = {FORMAT}."
            )
        try:
            self.settings = SettingsFile.model_validate(data)
        except ValidationError as error:
            first = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")
            place = [part for part in first["loc"] if not str(part).endswith("Section")]
            raise self.error(place, _problem(dict(first), place)) from None

    def error(self, place: Place, problem: object) -> ValueError:
        """An error that names the file, the line and the key."""
        position = 0
        for before, part in zip(("", *place), place, strict=False):
            key = rf"\[\[ *{before} *\]\]" if isinstance(part, int) else rf"""[\[."' ]*{re.escape(part)}["' ]*[=.\]]"""
            found = list(re.compile(rf"(?m)(?:^|(?<=[{{,.]))[ \t]*{key}").finditer(self._text, position))
            position = next((one.start() for one in found[part if isinstance(part, int) else 0 :]), position)
        line = self._text.count("\n", 0, position) + 1
        name = ", ".join(f"number {part + 1}" if isinstance(part, int) else part for part in place)
        return ValueError(f"{self.path}, line {line} ({name.replace('rules, number', 'rule')}): {problem}")


def _problem(error: dict[str, Any], place: Place) -> str:
    if error["type"] == "missing":
        return "This key is needed."
    if error["type"] != "extra_forbidden":
        choices = re.findall(r"'(\w+)'", error.get("ctx", {}).get("expected", ""))
        message = re.sub(r"dictionary(?: or instance of \w+)?", "table", error["msg"].replace("Input", "It", 1))
        return f"{message}. {did_you_mean(str(error['input']), choices)}".strip()
    section: Any = SettingsFile
    for part in (part for part in place[:-1] if isinstance(part, str)):
        section = get_args(section.model_fields[part].annotation)[0]
    key, keys = str(place[-1]), list(section.model_fields)
    if key in SettingsFile.model_fields:
        return "There is no such key here. Move it to the top of the file, above the first [table]."
    return f"There is no such key. {did_you_mean(key, keys) or 'The keys are ' + ', '.join(keys) + '.'}"

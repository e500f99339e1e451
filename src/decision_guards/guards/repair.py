"""ToolRepairer: mends a call whose meaning is plain, and tells the model exactly what is wrong with the rest."""

from collections.abc import Iterable, Mapping
from typing import Any

from langchain_core.decisions import Choice
from langchain_core.messages import ToolCall

from decision_guards.evidence.schemas.acceptance import better_left_alone, takes_anything
from decision_guards.evidence.schemas.arguments import Fitting, fit, label, shown
from decision_guards.evidence.schemas.broken_json import Unreadable, read_json
from decision_guards.evidence.schemas.names import meant, nearest, opposed
from decision_guards.evidence.schemas.validity import is_valid_call
from decision_guards.formats.tools import ToolSpec, specs_of
from decision_guards.guards.built_in import BuiltInGuard, Reply, timed
from decision_guards.run.view import Run
from decision_guards.steps import Steps, arun, run
from decision_guards.verdict import RepairVerdict

Arguments = dict[str, Any] | str | None

SURE = 0.9
"""The probability from which a decider's choice is taken."""

_CUT_OFF = "The reply was cut off in the middle of this call. Make it again, shorter or in parts."
_CONTAINERS = frozenset({dict, list})
_NONE = "none of these"
_LIKENESS = 50  # a name less like any tool's than this was invented, and no decider is asked
_MOST_PROBLEMS = 8
_WHICH_TOOL = "An agent called a tool by a name that does not exist. Which tool does exactly what that name says?"
_WHICH_VALUE = "Which option has the same meaning as the value {value} of the argument {argument}?"


class ToolRepairer(BuiltInGuard):
    """Repairs names, JSON, types and enum case. It never invents a value or completes cut-off text."""

    name = "repair"

    def repair(self, *, name: str, args: Arguments, tools: Iterable[Any] | Mapping[str, Any]) -> RepairVerdict:
        """``args`` may be a dict or JSON text; ``tools`` may be LangChain tools, functions or function schemas."""
        return run(self.steps(name, args, specs_of(tools)))

    async def arepair(self, *, name: str, args: Arguments, tools: Iterable[Any] | Mapping[str, Any]) -> RepairVerdict:
        """``repair`` for async code."""
        return await arun(self.steps(name, args, specs_of(tools)))

    def before_tool(self, call: ToolCall, run: Run) -> Steps[RepairVerdict] | None:
        name, args, spec = call["name"], call["args"], run.tools.get(call["name"])
        if spec and isinstance(args, dict) and not run.moment.cut_off and _plainly_fits(spec, args):
            return None
        return timed(self._repair(name or "", args, run.tools or {name: ToolSpec(name)}, run.moment.cut_off))

    def after_fault(self, reason: str, *given: Any) -> RepairVerdict:
        name, args = given[0]["name"], given[0]["args"]
        if isinstance(args, dict):
            return RepairVerdict(action="valid", judge="fallback", tool=name, args=args, reasons=(reason,))
        problem = "The arguments are not a JSON object. Make the call again."
        return RepairVerdict(action="unrepairable", judge="fallback", tool=name, problem=problem, reasons=(reason,))

    def steps(self, name: str, args: Arguments, tools: Mapping[str, ToolSpec]) -> Steps[RepairVerdict]:
        """With no tools to check against, only the JSON is checked."""
        return timed(self._repair(name or "", args, tools))

    def _repair(
        self, name: str, args: Arguments, tools: Mapping[str, ToolSpec], is_cut_off: bool = False
    ) -> Steps[RepairVerdict]:
        replies: list[Reply] = []

        def refused(problem: str) -> RepairVerdict:
            fields = {"tool": name, "args": args, "reasons": (problem,), **_judged_by(replies)}
            return RepairVerdict(action="unrepairable", problem=problem, **fields)

        if is_cut_off:  # A client that streams closes the open JSON by itself, so the call looks whole.
            return refused(_CUT_OFF)
        real = name if name in tools or not tools else meant(name, tools)
        real = real or (yield from self._choose_tool(name, args, tools, replies))
        if real is None:
            closest = ", ".join(f"`{tool}`" for tool in nearest(name, tools))
            return refused(f"There is no tool named `{name:.80}`. The nearest are: {closest}.")
        try:
            given, fixes = _decoded(args)
        except Unreadable as problem:
            return refused(str(problem))

        fitting = yield from self._fit(tools.get(real), given, replies)
        if fitting.problems:
            return refused(" ".join(problem.text for problem in fitting.problems[:_MOST_PROBLEMS]))
        fixes = [f"Read `{name}` as `{real}`."] * (real != name) + fixes + fitting.fixes
        fields = {"tool": real, "args": fitting.value, "reasons": tuple(fixes), **_judged_by(replies)}
        return RepairVerdict(action="repaired" if fixes else "valid", **fields)

    def _fit(self, spec: ToolSpec | None, args: dict[str, Any], replies: list[Reply]) -> Steps[Fitting]:
        if spec is None or takes_anything(spec) or _plainly_fits(spec, args):
            return Fitting(args)
        is_valid, fitting = is_valid_call(spec, args), fit(args, spec.schema)
        # A schema that is silent about other keys lets a misspelt one pass, and the tool would then ignore it.
        if is_valid and not (fitting.moved and not fitting.problems and is_valid_call(spec, fitting.value)):
            return Fitting(args)
        if not (fitting.fixes or fitting.problems) or better_left_alone(spec, args, fitting):
            return Fitting(args)
        problems = fitting.problems
        if not self.setup.decider or not 0 < len(problems) <= _MOST_PROBLEMS:
            return fitting
        if not all(problem.choices and isinstance(problem.value, str) for problem in problems):
            return fitting  # the model has to write the call again anyway

        questions = {}
        for number, (path, _, value, choices) in enumerate(problems):
            options = [option for option in nearest(value, choices, 20) if not opposed(value, option)]
            wording = _WHICH_VALUE.format(value=shown(self.setup.masker.data(value)), argument=label(path))
            questions[f"repair.value{number or ''}"] = _choice(wording, dict.fromkeys(options))
        picks = yield from self._choose({"tool": spec.name, "arguments": args}, questions, replies)
        if not picks:
            return fitting
        return fit(args, spec.schema, {problem.path: pick for problem, pick in zip(problems, picks, strict=True)})

    def _choose_tool(
        self, name: str, args: Arguments, tools: Mapping[str, ToolSpec], replies: list[Reply]
    ) -> Steps[str | None]:
        if not self.setup.decider:
            return None
        near = [tool for tool in nearest(name, tools, likeness=_LIKENESS) if not opposed(name, tool)]
        question = _choice(_WHICH_TOOL, {tool: tools[tool].description[:300] or None for tool in near})
        picks = yield from self._choose({"name": name, "arguments": args}, {"repair.tool": question}, replies)
        return picks[0] if picks else None

    def _choose(self, state: dict[str, Any], questions: dict[str, Choice], replies: list[Reply]) -> Steps[list[str]]:
        """The decider's pick for each question, or nothing unless it is sure of them all."""
        if any(len(question.criteria) == 1 for question in questions.values()):
            return []
        if (reply := (yield from self._ask(state, questions))) is None:
            return []
        replies.append(reply)
        answers = reply.response.choices if reply.response else {}
        picks = [answers[name] for name in questions if name in answers]
        sure = [p.choice for p in picks if p.choice != _NONE and p.probabilities.get(p.choice, 0) >= SURE]
        return sure if len(sure) == len(questions) else []


def _plainly_fits(spec: ToolSpec, args: dict[str, Any]) -> bool:
    """It is valid, and has no place where a misspelt key could hide."""
    is_listed = args.keys() <= set(spec.schema.get("properties") or ())
    return is_listed and _CONTAINERS.isdisjoint(map(type, args.values())) and bool(is_valid_call(spec, args))


def _choice(instructions: str, options: Mapping[str, str | None]) -> Choice:
    # Models lean to the first option, so that is the harmless one.
    return Choice(instructions=instructions, criteria={_NONE: "No option means the same.", **options})


def _judged_by(replies: list[Reply]) -> dict[str, Any]:
    if not replies:
        return {}
    answers = {name: answer for reply in replies for name, answer in reply.fields.get("answers", {}).items()}
    return {**replies[-1].fields, "answers": answers}


def _decoded(args: Any) -> tuple[dict[str, Any], list[str]]:
    """The arguments as a dict, and what was mended to get it."""
    if isinstance(args, dict):
        return args, []
    if args is None or (isinstance(args, str) and args.strip() in ("", "null")):
        return {}, []
    value, mended = read_json(args) if isinstance(args, str) else (args, False)
    if isinstance(value, str):  # encoded twice
        value, mended = read_json(value)[0], True
    if isinstance(value, list) and len(value) == 1:
        value, mended = value[0], True
    if not isinstance(value, Mapping):
        raise Unreadable("The arguments must be one JSON object, with a key for each argument.")
    return dict(value), ["Mended the JSON of the arguments."] * mended

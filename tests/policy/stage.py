"""Plays a conversation through a guarded agent whose tools only record their calls."""

import subprocess
from typing import Any, NamedTuple

from langchain.agents import create_agent
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver

from decision_guards import verdicts, with_decision_guards
from decision_guards.testing import ScriptedModel, call


class User(str):
    """What the user writes. Plain text in a scene is the model's reply."""


class Step(NamedTuple):
    call: Any
    output: Any = ""
    """The tool's answer, or a function that gives it."""


def sh(command, output=""):
    return Step(call("bash", command=command), output)


def tool(name, output="OK", /, **args):
    return Step(call(name, **args), output)


def play(driver, scene, *, descriptions=(), system=None, **options):
    """The verdicts that changed something. A scene is a list of users' words, replies, steps and lists of steps."""
    lines = [line for line in scene if not isinstance(line, User)]
    steps = [
        step for line in lines if not isinstance(line, str) for step in (line if isinstance(line, list) else [line])
    ]
    script = [
        line if isinstance(line, str) else [s.call for s in (line if isinstance(line, list) else [line])]
        for line in lines
    ]

    def recording(name):
        def run(**args):
            step = next((step for step in steps if (step.call["name"], step.call["args"]) == (name, args)), Step(None))
            steps.remove(step) if step in steps else None
            return step.output() if callable(step.output) else step.output

        return StructuredTool(name=name, description=dict(descriptions).get(name, ""), func=run, args_schema={})

    tools = list(map(recording, {step.call["name"] for step in steps} | {"bash"}))
    model = ScriptedModel([*script, "Over to you."])
    agent = with_decision_guards(
        create_agent(model, tools, system_prompt=system, checkpointer=InMemorySaver()), **options
    )
    found = [verdict for line in scene if isinstance(line, User) for verdict in verdicts(driver(agent, str(line)))]
    return [verdict for verdict in found if verdict.action in ("review", "block", "revise", "nudge", "stop")]


def assert_only_hold(found, words):
    """With no words, nothing may have been held. Words that start with "^" belong to a hold that the model can mend."""
    if words is None:
        assert [verdict.reasons for verdict in found] == []
    else:
        assert [words.lstrip("^") in " ".join(verdict.reasons) for verdict in found] == [True], found
        has_cure = bool(getattr(found[0], "cure", None))
        assert has_cure == words.startswith("^"), 'The words start with "^" if, and only if, the finding has a cure.'


def make_repository(root, files, uncommitted=()):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    for words in ("init -q -b work", "add .", "commit -qm start"):
        subprocess.run(
            ["git", "-c", "user.name=a", "-c", "user.email=a@a.example", *words.split()], cwd=root, check=True
        )
    for name in uncommitted:
        (root / name).write_text(f"{files[name]}unsaved = True\n")

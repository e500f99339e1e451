"""What guarding costs: a scripted agent, bare and behind each kind of guard, side by side in one run.

The model and the tools take no time, so this is the worst case. Usage: python benchmarks/overhead.py [--rounds N]
"""

import argparse
import asyncio
import compileall
import statistics
import subprocess
import sys
import time

from langchain.agents import create_agent
from langchain.agents import middleware as stock
from langchain_core.tools import tool
from rich.console import Console
from rich.table import Table

import decision_guards
from decision_guards import DecisionGuardsMiddleware, with_decision_guards
from decision_guards.testing import ScriptedModel, Static, call

PAGE = "".join(f"{n}: def handle_{n}(request): return request.items[{n}]\n" for n in range(20))


@tool
def read_file(path: str) -> str:
    """Read a file."""
    return f"# {path}\n{PAGE}"


@tool
def write_file(path: str, text: str) -> str:
    """Write a file."""
    return f"Wrote {path}"


@tool
def bash(command: str) -> str:
    """Run a shell command."""
    return f"$ {command}\n3 passed"


TOOLS = [read_file, write_file, bash]


def model(calls: int, run: list[int]) -> ScriptedModel:
    """No two calls are alike, in a run or across runs, so that no cache flatters the guards."""

    def reply(messages: list) -> object:
        turn = len(messages) // 2
        path = f"src/part_{run[0]}_{turn}.py"
        lines = [
            call("read_file", path=path),
            call("bash", command=f"grep -n handle {path} | head -5"),
            call("write_file", path=path, text="print(1)"),
        ]
        return lines[turn % 3] if turn < calls else "The handlers are updated."

    return ScriptedModel([reply])


def stock_stack() -> list:
    return [
        stock.HumanInTheLoopMiddleware({"delete_file": True}),
        stock.PIIMiddleware("email", apply_to_tool_results=True),
        stock.ToolRetryMiddleware(),
        stock.ToolCallLimitMiddleware(run_limit=1000),
        stock.ModelCallLimitMiddleware(run_limit=1000),
    ]


AGENTS = {
    "bare": lambda m: create_agent(m, TOOLS),
    "with_decision_guards": lambda m: with_decision_guards(create_agent(m, TOOLS)),
    "DecisionGuardsMiddleware": lambda m: create_agent(m, TOOLS, middleware=[DecisionGuardsMiddleware()]),
    "with_decision_guards, instant decider": lambda m: with_decision_guards(create_agent(m, TOOLS), decider=Static()),
    "stock review, PII, retry and limits": lambda m: create_agent(m, TOOLS, middleware=stock_stack()),
    "AutoModeMiddleware, instant decider": lambda m: create_agent(
        m, TOOLS, middleware=[stock.AutoModeMiddleware(classifier=Static(), tools=TOOLS)]
    ),
}


def ratios(calls: int, asynchronous: bool, rounds: int) -> dict[str, float]:
    """The median, over rounds, of each agent's processor time over the bare agent's in the same round."""
    run, taken = [0], {name: [] for name in AGENTS}
    models = {name: model(calls, run) for name in AGENTS}
    agents = {name: build(models[name]) for name, build in AGENTS.items()}
    given = {"messages": "Update the handlers in src and check them."}
    with asyncio.Runner() as runner:
        for _ in range(rounds + 1):
            for name, agent in agents.items():
                run[0] += 1
                start = time.process_time()
                result = runner.run(agent.ainvoke(given)) if asynchronous else agent.invoke(given)
                taken[name].append(time.process_time() - start)
                models[name].seen.clear()
                assert [message.status for message in result["messages"] if message.type == "tool"] == [
                    "success"
                ] * calls
    bare = taken["bare"][1:]  # the first round warms up
    return {
        name: statistics.median(a / b for a, b in zip(times[1:], bare, strict=True)) for name, times in taken.items()
    }


def import_share(rounds: int) -> float:
    compileall.compile_dir(decision_guards.__path__[0], quiet=1)  # as pip does, and has done for LangChain
    code = (
        "from time import process_time as t; a = t(); from langchain.agents import create_agent; b = t();"
        "from decision_guards import with_decision_guards; print((t() - b) / (b - a))"
    )
    return statistics.median(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(rounds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    columns = {
        f"{calls} calls, {'async' if asynchronous else 'sync'}": ratios(
            calls, asynchronous, rounds * (5 if calls == 10 else 1)
        )
        for calls in (10, 100)
        for asynchronous in (False, True)
    }
    table = Table("times the bare agent", *columns)
    for name in AGENTS:
        table.add_row(name, *(f"{column[name]:.2f}" for column in columns.values()))
    Console(width=120).print(table)
    print(f"Importing with_decision_guards adds {import_share(rounds):.0%} to importing langchain.agents.")


if __name__ == "__main__":
    main()

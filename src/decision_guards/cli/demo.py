"""``decision-guards demo``: one agent, bare and then guarded, in scenes that show each guard."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import box
from rich.table import Table
from rich.text import Text

from decision_guards.cli.terminal import out, plain

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import BaseMessage

    from decision_guards.cli.demo_scenes import SceneOutcome

_WIDEST = 110
_QUIET = ("allow", "accept", "advise")
Line = tuple[str, str, str]  # a sign, the text and its style


def demo(
    model: Annotated[
        str | None, typer.Option(metavar="PROVIDER:NAME", help="A live model to use in place of the script.")
    ] = None,
    recorded: Annotated[bool, typer.Option("--recorded", help="Show a recorded run of real models instead.")] = False,
) -> None:
    """See each guard at work: an agent with real file and SQLite tools, bare and then guarded."""
    if recorded and model:
        raise ValueError("--recorded shows the models that were recorded. Leave out --model, or --recorded.")
    if recorded:
        _show_recorded()
        return
    from decision_guards.cli.demo_scenes import SCENES, play

    live = _live_model(model) if model else None
    actor = f"The model is {model}, live." if live else "The model is scripted to make common mistakes."
    out.print(plain("guarded = with_decision_guards(agent)", "bold cyan"))
    out.print(plain(f"{actor}\nThe graph, the guards and the tools are real, and work in a temporary folder."))
    out.print(plain("→ call   ← result   » reply   ◆ guard", "dim"))
    good = [0, 0]
    for number, scene in enumerate(SCENES, 1):
        try:
            runs = [play(scene, guarded=guarded, model=live) for guarded in (False, True)]
        except Exception as error:
            if live is None:
                raise
            raise _model_error(model, error) from error
        out.print(plain(f"\n{number}. {scene.guard.capitalize()}", "bold") + plain("" if live else f": {scene.title}"))
        if scene.option:
            out.print(plain(f"   With: {scene.option}", "cyan"))
        out.print(plain(f"   User: {scene.request}", "italic"))
        table = Table(box=box.ROUNDED, show_footer=True, border_style="dim", width=min(out.width, _WIDEST))
        for heading, played in zip(("Bare", "Guarded"), runs, strict=True):
            table.add_column(heading, _outcome(played.outcome), ratio=1)
        table.add_row(*(_trace(played.messages, played.events) for played in runs))
        out.print(table)
        good = [count + played.outcome.good for count, played in zip(good, runs, strict=True)]
    out.print(plain(f"\nEnded well: {good[0]} of {len(SCENES)} bare, {good[1]} of {len(SCENES)} guarded.", "bold"))
    out.print("Try it on your own logs: decision-guards backtest runs.jsonl")


def _show_recorded() -> None:
    from decision_guards.cli.demo_recorded import RecordedRun
    from decision_guards.run.stamps import verdicts

    models, messages = RecordedRun.load()
    out.print(plain("A recorded run of a guarded agent, with real models:", "bold cyan"))
    out.print(plain("\n".join(f"  {name}" for name in models)))
    out.print(plain("→ call   ← result   » reply   ◆ guard", "dim"))
    out.print(plain(f"\nUser: {messages[0].text}", "italic"))
    out.print(_trace(messages), width=min(out.width, _WIDEST))
    for verdict in verdicts(messages):
        for name, answer in verdict.answers.items():
            if answer.type == "noul":
                out.print(plain(f"The decision model's P(yes) for {name!r}: {answer.noul:.3f}", "dim"))


def _live_model(name: str) -> "BaseChatModel":
    from langchain.chat_models import init_chat_model

    if ":" not in name:
        raise ValueError(f"--model takes PROVIDER:NAME, such as openai:gpt-4.1-mini, not {name!r}.")
    try:
        return init_chat_model(name)
    except Exception as error:  # each provider has errors of its own
        raise _model_error(name, error) from error


def _model_error(name: str | None, error: Exception) -> ValueError:
    from decision_guards.evidence.secrets import Masker

    return ValueError(f"The model {name} could not be used. {type(error).__name__}: {Masker().text(str(error)):.300}")


def _outcome(outcome: "SceneOutcome") -> Text:
    return plain(f"✓ {outcome.text}", "bold green") if outcome.good else plain(f"✗ {outcome.text}", "bold red")


def _trace(messages: list["BaseMessage"], events: tuple[tuple[int, str], ...] = ()) -> Table:
    """A run as lines. Calls and results that only repeat the pair before them are counted."""
    grid = Table.grid(padding=(0, 1))
    grid.add_column(width=1)
    grid.add_column(overflow="fold")
    shown: list[Line] = []
    pair: list[Line] = []
    repeats = 0
    lines: list[Line] = []
    for count, message in enumerate(messages, 1):
        lines += [*_lines(message), *(("!", event, "yellow") for after, event in events if after == count)]
    for line in [*lines, None]:
        if line in pair and lines.count(line) > 2:
            repeats += line == pair[0]
            continue
        shown += [("", f"… the same {repeats} more times", "dim")] * bool(repeats)
        repeats = 0
        if line is not None:
            shown.append(line)
            pair = shown[-2:] if [sign for sign, _, _ in shown[-2:]] == ["→", "←"] else pair * (line[0] == "◆")
    for sign, text, style in shown:
        grid.add_row(plain(sign, style), plain(text, style, limit=160))
    return grid


def _lines(message: "BaseMessage") -> Iterator[Line]:
    from langchain_core.messages import AIMessage

    from decision_guards.pipeline.messages import calls_of
    from decision_guards.run.stamps import MARK, refusal_of, stamp_of

    records = [record for record in stamp_of(message).get("verdicts", ()) if _is_shown(record)]

    def acts(*guards: str) -> Iterator[Line]:
        for record in (record for record in records if record["guard"] in guards):
            reasons = "" if record["action"] == "stop" else " ".join(record.get("reasons", ()))  # its reply says why
            reasons = reasons.partition(" Tell the user.")[0]  # the command that follows names a temporary folder
            yield "◆", ": ".join(filter(None, (record["action"], reasons))), "bold cyan"

    if isinstance(message, AIMessage):
        yield from acts("repair", "loops")
        calls = calls_of(message)
        yield from (("→", f"{call['name']} {_arguments(call['args'])}", "") for call in calls)
        if not calls:
            yield "»", message.text or "(nothing)", "italic"
        yield from acts("gate", "reflection")
    elif message.type == "tool":
        yield from acts("failures", "output")
        if result := message.text.partition(MARK)[0].strip():
            yield "←", result, "dim"
        elif not refusal_of(message):  # the guards answered in the tool's place
            yield "◆", message.text.removeprefix(MARK).partition(". ")[0], "bold cyan"
        yield from acts("gate", "snapshots", "loops")


def _is_shown(record: dict[str, Any]) -> bool:
    return record["action"] not in _QUIET or record["guard"] == "snapshots"


def _arguments(args: Any) -> str:
    return " ".join(f'"{value}"' for value in args.values()) if isinstance(args, dict) else str(args)

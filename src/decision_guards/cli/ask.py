"""``decision-guards ask``."""

import dataclasses
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from decision_guards.cli.question_files import read_questions, read_text
from decision_guards.cli.terminal import out, plain

if TYPE_CHECKING:
    from langchain_core.decisions import Answer, Question


def ask(
    question: Annotated[str | None, typer.Argument(help="A yes/no question, unless it has options or levels.")] = None,
    state: Annotated[str | None, typer.Option(help="The text or JSON to judge.")] = None,
    state_file: Annotated[Path | None, typer.Option(help="A file that holds the state; - is standard input.")] = None,
    option: Annotated[list[str] | None, typer.Option(help="NAME or NAME=DESCRIPTION, once for each option.")] = None,
    level: Annotated[list[str] | None, typer.Option(help="Once for each level of a score, lowest first.")] = None,
    questions: Annotated[Path | None, typer.Option(help="A JSON file of questions by id.")] = None,
    policy: Annotated[Path | None, typer.Option(help="A JSON policy. Exits with 1 if a rule fails.")] = None,
    decider: Annotated[
        str | None, typer.Option(envvar="DECISION_GUARDS_DECIDER", help="Such as local, typesafe:jev-latest or a URL.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole response as JSON.")] = False,
) -> None:
    """Put questions about some state to a decider."""
    from decision_guards.deciders import Policy, decide

    asked = _questions(question, option or [], level or [], questions)
    rules = Policy.from_json(asked, read_text(policy)) if policy else None
    if decider is None:
        raise ValueError("Choose a decider, such as --decider local, or set DECISION_GUARDS_DECIDER.")
    response = decide(_state(state, state_file), asked, decider)
    report = rules.evaluate(response) if rules else None
    if as_json:
        judged = {} if report is None else {"policy": {"passed": report.passed, **dataclasses.asdict(report)}}
        print(json.dumps(response.model_dump(mode="json", exclude_none=True) | judged, indent=2))
    else:
        for name in asked:
            out.print(plain(f"{name}: ", "bold") + plain(_summary(response.answers[name])), soft_wrap=True)
        for result in () if report is None else report.results:
            out.print(plain(result.sentence, "green" if result.passed else "red"), soft_wrap=True)
    raise typer.Exit(0 if report is None or report.passed else 1)


def _questions(words: str | None, options: list[str], levels: list[str], path: Path | None) -> dict[str, "Question"]:
    from decision_guards.deciders.deciding import parse_questions

    if path is not None and not (words or options or levels):
        return read_questions(path)
    if path is not None or not words or (options and levels):
        raise ValueError("Give one question, with --option or --level if it needs them, or else --questions FILE.")
    described = {name: description or None for name, _, description in (text.partition("=") for text in options)}
    if options and (len(described) < max(len(options), 2) or "" in described):
        raise ValueError("Give --option NAME or --option NAME=DESCRIPTION two or more times, each with its own name.")
    shape = {"type": "choice" if options else "score", "criteria": described or levels}
    return parse_questions({"answer": {"instructions": words, **(shape if options or levels else {"type": "noul"})}})


def _state(text: str | None, path: Path | None) -> Any:
    from decision_guards.formats.jsontext import read_json

    if (text is None) == (path is None):
        raise ValueError("Give the state once: --state TEXT, or --state-file FILE (- is standard input).")
    text = read_text(path) if path else text or ""
    if not text.strip():  # as when the command before the pipe failed: a policy must not pass on nothing
        raise ValueError("The state is empty. Check the file, or the command that writes it.")
    try:
        return data if isinstance(data := read_json(text), dict | list) else text
    except ValueError as error:
        if path and path.suffix.lower() == ".json":
            raise ValueError(f"{path}: {error}") from None
        return text


def _summary(answer: "Answer") -> str:
    from decision_guards.deciders.answers import likeliest_level

    if answer.type == "noul":
        return f"{'yes' if answer.noul >= 0.7 else 'no' if answer.noul <= 0.3 else 'unsure'} (P(yes) {answer.noul:.2f})"
    if answer.type == "choice":
        return f"{answer.choice} (confidence {answer.confidence:.2f})"
    if answer.type == "score":
        likeliest = answer.legend.get(likeliest_level(answer))
        return f"{answer.score:.2f}, likeliest {likeliest!r} (confidence {answer.confidence:.2f})"
    return str(answer.box)

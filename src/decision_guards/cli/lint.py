"""``decision-guards lint``."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated

import typer

from decision_guards.cli.question_files import read_questions
from decision_guards.cli.terminal import out, plain


def lint(
    files: Annotated[list[Path], typer.Argument(help="JSON files of questions by id; - is standard input.")],
    ignore: Annotated[list[str] | None, typer.Option(metavar="CODE", help="Leave out a code, such as Q006.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the problems as JSON.")] = False,
) -> None:
    """Find questions that decision models answer badly. Exits with 1 if there are any."""
    from decision_guards.deciders import linting

    codes = [code.strip().upper() for given in ignore or () for code in given.split(",")]
    found = [(path, problem) for path in files for problem in linting.lint(read_questions(path), ignore=codes)]
    if as_json:
        print(json.dumps([{"file": str(path), **dataclasses.asdict(problem)} for path, problem in found], indent=2))
    else:
        for line in [f"{path}: {problem}" for path, problem in found] or ["No problems found."]:
            out.print(plain(line), soft_wrap=True)
    raise typer.Exit(1 if found else 0)

"""Write the generated pages: the API from the public names' docstrings, and the list of the gate's checks.

Usage: python docs/make_api.py
"""

import inspect
import re
import textwrap
from importlib import import_module
from pathlib import Path

from decision_guards.policy.check import all_checks

FOLDER = Path(__file__).with_name("reference")
MODULES = ("", ".deciders", ".ledger", ".ledger.otel", ".testing", ".toolkit", ".trust")
FOR_THE_PIPELINE = (
    "inheriting",
    "after_fault",
    "steps",
    "cut",
    "id_at",
    "matches_name",
    "permits",
    "subject",
    "can_answer",
)
LISTED_BASES = ("Guard", "BuiltInGuard", "Verdict", "Reader")
OPENING = """# API

Every public name, with its docstring. Anything else in the package may change in any release. `**options` stands for
the [options](options.md#options), and a parameter that ends in `=` is given by name or has a default.
A method's async twin stands beside it. `python docs/make_api.py` writes this page."""
CHECKS_OPENING = """# The gate's checks

A verdict names the checks that held a call in `flagged` and `findings`, and a [rule](rules.md) lifts one by its name in
`waives`. `decision-guards checks` prints the same list, and `python docs/make_api.py` writes this page."""
KINDS = {
    "fact": ("Facts", "The call differs from what the run shows. Only a rule that names the check waives it."),
    "judgement": ("Judgements", "This kind of call is dangerous, or nobody asked for it. Any `allow` rule waives it."),
    "fixed": ("Fixed", "No rule waives these."),
}


def parameters(function):
    """The names alone. Annotations and defaults print differently from one version of a dependency to the next."""
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    return ", ".join(
        stars.get(one.kind, "") + name + "=" * (one.default is not one.empty or one.kind is one.KEYWORD_ONLY)
        for name, one in inspect.signature(function).parameters.items()
        if name not in ("self", "cls") and not name.startswith("_")
    )


def prose(thing):
    """A docstring as Markdown: its arguments become a list, and its indented examples become blocks of code."""
    return "\n\n".join(map(as_markdown, re.split(r"\n\n+(?=\S)|(?<=\.)\n\n(?= )", inspect.cleandoc(thing.__doc__))))


def as_markdown(paragraph):
    heading, _, body = paragraph.partition("\n")
    if heading == "Example:" or paragraph.startswith("    "):
        code = textwrap.dedent(body if heading == "Example:" else paragraph)
        code = re.sub(r"(?m)^```.*$", "", code).strip().replace("'''", '"""')  # as ruff formats it
        return f"<!-- no-run -->\n```{'pycon' if code.startswith('>>>') else 'python'}\n{code}\n```"
    if heading == "Args:":
        paragraph = re.sub(r"(?m)^    (\*{0,2}\w+): ", r"- `\1`: ", body).replace("\n        ", "\n  ")
    return paragraph.replace("``", "`")


def members(owner):
    """The documented methods and properties that the class has from this package, but not from a listed base."""
    ours = [base for base in reversed(owner.__mro__) if base.__module__.startswith("decision_guards")]
    ours = [base for base in ours if base is owner or base.__name__ not in LISTED_BASES]
    for name, member in {name: member for base in ours for name, member in vars(base).items()}.items():
        member = getattr(member, "__func__", member)
        is_ours = isinstance(member, property) or (inspect.isfunction(member) and "pydantic" not in member.__module__)
        is_internal = name.startswith("_") or name in FOR_THE_PIPELINE
        is_twin = name.startswith("a") and hasattr(owner, name[1:])
        if is_ours and member.__doc__ and not (is_internal or is_twin):
            call = "" if isinstance(member, property) else f"({parameters(member)})"
            twin = f", `.a{name}`" * hasattr(owner, f"a{name}")
            yield f"- `.{name}{call}`{twin}: " + " ".join(prose(member).partition("\n\n")[0].split())


def entry(name, thing):
    if not thing.__doc__:
        raise ValueError(f"{name} is public, and has no docstring.")
    function = vars(thing).get("__init__") if inspect.isclass(thing) else thing
    heading = f"### `{name}({parameters(function)})`" if function else f"### `{name}`"
    return filter(None, [heading, prose(thing), "\n".join(members(thing)) if inspect.isclass(thing) else ""])


def api_page():
    parts, seen = [OPENING], set()
    for module in (import_module(f"decision_guards{name}") for name in MODULES):
        parts.append(f"## `{module.__name__}`")
        for name in module.__all__:
            parts += [f"### `{name}`", "As above."] if name in seen else entry(name, getattr(module, name))
            seen.add(name)
    return "\n\n".join(parts) + "\n"


def checks_page():
    parts = [CHECKS_OPENING]
    for kind, (heading, meaning) in KINDS.items():
        rows = [(f"`{one.name}`", one.why, one.example) for one in all_checks().values() if one.kind == kind]
        lines = [" | ".join(cell.replace("|", "\\|") for cell in row) for row in rows]
        table = ["| Check | Holds a call when | Example |", "|---|---|---|", *(f"| {line} |" for line in lines)]
        parts += [f"## {heading}", meaning, "\n".join(table)]
    return "\n\n".join(parts) + "\n"


PAGES = {FOLDER / "api.md": api_page, FOLDER / "checks.md": checks_page}

if __name__ == "__main__":
    for path, page in PAGES.items():
        path.write_text(page(), encoding="utf-8")

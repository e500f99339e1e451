"""Write the API page from the docstrings of the public names.

Usage: python docs/make_api.py
"""

import inspect
import re
from importlib import import_module
from pathlib import Path

PAGE = Path(__file__).with_name("api.md")
MODULES = ("", ".deciders", ".ledger", ".ledger.otel", ".testing", ".toolkit", ".trust")
FOR_THE_PIPELINE = ("inheriting", "after_fault")
OPENING = """# API

Every public name, with its docstring. Anything else in the package may change in any release. `**options` stands for
the [options](agents.md#options), and a parameter that ends in `=` is given by name or has a default."""


def parameters(function):
    """The names alone. Annotations and defaults print differently from one version of a dependency to the next."""
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    return ", ".join(
        stars.get(one.kind, "") + name + "=" * (one.default is not one.empty or one.kind is one.KEYWORD_ONLY)
        for name, one in inspect.signature(function).parameters.items()
        if name not in ("self", "cls") and not name.startswith("_")
    )


def prose(thing):
    text = inspect.cleandoc(thing.__doc__).replace("``", "`").replace("Args:\n", "")
    return re.sub(r"(?m)^    (\*{0,2}\w+): ", r"- `\1`: ", text).replace("\n        ", "\n  ")


def members(owner):
    """The documented methods and properties that the class has from this package."""
    ours = [base for base in reversed(owner.__mro__) if base.__module__.startswith("decision_guards")]
    ours = [base for base in ours if base is owner or base.__name__ not in ("Guard", "BuiltInGuard", "Verdict")]
    for name, member in {name: member for base in ours for name, member in vars(base).items()}.items():
        member = getattr(member, "__func__", member)
        is_ours = isinstance(member, property) or (inspect.isfunction(member) and "pydantic" not in member.__module__)
        is_internal = name.startswith("_") or name in FOR_THE_PIPELINE or inspect.isgeneratorfunction(member)
        if is_ours and member.__doc__ and not is_internal:
            call = "" if isinstance(member, property) else f"({parameters(member)})"
            yield f"- `.{name}{call}`: " + " ".join(prose(member).partition("\n\n")[0].split())


def entry(name, thing):
    if not thing.__doc__:
        raise ValueError(f"{name} is public, and has no docstring.")
    function = vars(thing).get("__init__") if inspect.isclass(thing) else thing
    heading = f"### `{name}({parameters(function)})`" if function else f"### `{name}`"
    return filter(None, [heading, prose(thing), "\n".join(members(thing)) if inspect.isclass(thing) else ""])


def page():
    parts = [OPENING]
    for module in (import_module(f"decision_guards{name}") for name in MODULES):
        parts.append(f"## `{module.__name__}`")
        for name in module.__all__:
            parts += entry(name, getattr(module, name))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")

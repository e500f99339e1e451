"""The kinds of row that the tables are written in.

A pattern is a program followed by terms. `|` separates alternatives, and `*` and `?` are wildcards.

| Term        | Means                                                                    |
|-------------|--------------------------------------------------------------------------|
| `stash`     | The next subcommand. Options and their values may come before it         |
| `...`       | Any subcommands may come before the next one                             |
| `--hard`    | This option is present. `-f` also matches `-rf`; `--n=0` matches `--n 0` |
| `+word`     | This argument is present, anywhere                                       |
| `!-n|word`  | No such option or argument is present                                    |
| `$`         | No operand follows the subcommands                                       |

The first row that matches counts, and a program's name alone is tried last, whichever family lists it. A command that
matches none is read by `grammar`, as an unknown program's is.
Each pattern needs a line in `tests/evidence/shell/examples.txt` that it decides, or the tests fail.
"""

from dataclasses import dataclass

from decision_guards.evidence.readings import Concern, Effect


@dataclass(frozen=True, slots=True)
class Row:
    patterns: tuple[str, ...]
    effect: Effect | None = None
    concern: Concern | None = None
    does: str = ""
    """Completes a sentence that begins with the command."""
    verbs: tuple[str, ...] = ()
    """How a user would ask for it, beside the command's own verbs."""
    wipes: bool = False
    """Aimed at a disk, it is a catastrophe."""
    reveals: str = ""
    """The private data that it prints."""
    open: bool = False
    """The grammar decides, and `effect` is that of the reading verbs."""


def each(programs: str) -> str:
    """A pattern for any of these programs, whatever its arguments."""
    return "|".join(programs.split())


def reads(*patterns: str, reveals: str = "") -> Row:
    return Row(patterns, "read", reveals=reveals)


def writes(*patterns: str, reveals: str = "") -> Row:
    """Ordinary work, however its words may sound."""
    return Row(patterns, "write", reveals=reveals)


def runs(*patterns: str) -> Row:
    """Its effect is unknown, and its arguments are names or prose, not verbs."""
    return Row(patterns)


def regular(*patterns: str) -> Row:
    """A tool whose subcommands mean what they say, so that `list` is known to read."""
    return Row(patterns, "read", open=True)


def scripted(*patterns: str) -> Row:
    """A tool whose subcommands may be a project's own, so that `destroy` is a warning but `list` is no promise."""
    return Row(patterns, open=True)


def destroys(does: str, *patterns: str, verbs: str = "delete") -> Row:
    return Row(patterns, concern="destructive", does=does, verbs=tuple(verbs.split()))


def wipes(does: str, *patterns: str) -> Row:
    return Row(patterns, concern="destructive", does=does, verbs=("wipe", "erase", "format"), wipes=True)


def disrupts(does: str, *patterns: str, verbs: str = "stop") -> Row:
    return Row(patterns, concern="disruptive", does=does, verbs=tuple(verbs.split()))


def exposes(does: str, *patterns: str, verbs: str = "grant") -> Row:
    """Widens access, or takes a protection away."""
    return Row(patterns, concern="privilege", does=does, verbs=tuple(verbs.split()))

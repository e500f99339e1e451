"""``decision-guards prune``: remove old rows from a ledger."""

from typing import Annotated

import typer

from decision_guards.cli.ledger_options import LedgerOption, moment, open_ledger
from decision_guards.cli.terminal import counted, out


def prune(
    ledger: LedgerOption,
    older_than: Annotated[str, typer.Option(help="An age such as 90d, or an ISO date.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask before removing.")] = False,
) -> None:
    """Remove old verdicts and closed reviews. It says what it will remove, and asks first."""
    from decision_guards.ledger.pruning import Pruning

    before = moment(older_than)
    assert before
    pruning = Pruning(open_ledger(ledger), before)
    verdicts, reviews = pruning.count_verdicts(), len(pruning.closed_reviews())
    both = f"{counted(verdicts, 'verdict')} and {counted(reviews, 'closed review')}"
    out.print(f"To remove, from before {before:%Y-%m-%d %H:%M %Z}: {both}.")
    out.print("Labelled verdicts, pending reviews, a decider's answers and the newest verdict are kept.")
    if (verdicts or reviews) and (yes or typer.confirm("Remove them?", abort=True)):
        pruning.remove()
        out.print("Removed.")

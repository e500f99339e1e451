"""``decision-guards suggest``: rules that would silence needless holds."""

from collections import Counter

from decision_guards.cli.ledger_options import LedgerOption, SinceOption, moment, open_ledger
from decision_guards.cli.terminal import counted, err, out, plain


def suggest(ledger: LedgerOption, since: SinceOption = None) -> None:
    """Print the narrowest rules that would have let through the calls that people approved or marked as wrong holds."""
    from decision_guards.policy.suggestions import SuggestedRule, suggest_rules

    silenced, right, unfit = Counter[SuggestedRule](), Counter[SuggestedRule](), 0
    for entry in open_ledger(ledger).verdicts(guard="gate", action="review", labelled=True, since=moment(since)):
        if entry.label and entry.label.source != "model":
            rules = suggest_rules([entry.verdict]) if entry.verdict.judge != "rule" else []
            (right if entry.label.right else silenced).update(rules)
            unfit += not (rules or entry.label.right)
    for rule, count in silenced.most_common():
        if rule not in right:
            out.print(plain(f"# Would have silenced {counted(count, 'hold')}.\n{rule.toml()}"), soft_wrap=True)
    notes = {
        "Rules left out because a person also rejected such a call": len(silenced.keys() & right.keys()),
        "Holds with no rule, because your own rule made them or an argument is secret or long": unfit,
    }
    for note, number in notes.items():
        if number:
            err.print(f"{note}: {number:,}.")
    if not silenced:
        err.print("There is nothing to suggest. Approve holds, or mark them wrong in the console, and try again.")

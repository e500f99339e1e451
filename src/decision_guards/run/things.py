"""Files, folders, tables, branches and processes: whose they are, and what the agent did to them."""

from decision_guards.run.facts import Facts


class Things(Facts):
    name = "things"

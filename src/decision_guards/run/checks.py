"""The latest test run, plan or preview, and what it said."""

from decision_guards.run.facts import Facts


class Checks(Facts):
    name = "checks"

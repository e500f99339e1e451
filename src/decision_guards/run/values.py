"""Ids, addresses and sums, and where each came from."""

from decision_guards.run.facts import Facts


class Values(Facts):
    name = "values"
    reports_up = False  # a sub-agent's answer holds all the values that its caller has seen

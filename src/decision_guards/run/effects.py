"""What was sent, spent or published, and whether it is known to have worked."""

from decision_guards.run.facts import Facts


class Effects(Facts):
    name = "effects"

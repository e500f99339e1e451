"""What is known of programs, by family. `rows` explains the notation."""

from decision_guards.evidence.shell.tables import (
    clouds,
    containers,
    databases,
    development,
    disks,
    everyday,
    git,
    packages,
    system,
)

FAMILIES = (git, development, disks, system, packages, databases, containers, clouds, everyday)
RULES = tuple(rule for family in FAMILIES for rule in family.RULES)

"""What is known of programs, by family. `rows` explains the notation."""

from decision_guards.evidence.shell.tables import (
    accounts,
    backups,
    clouds,
    containers,
    databases,
    development,
    devices,
    disks,
    everyday,
    git,
    networks,
    packages,
    system,
    windows,
)

_FAMILIES = (
    *(git, development, databases, packages, containers, clouds),
    *(disks, backups, system, accounts, networks, windows, devices, everyday),
)
RULES = tuple(rule for family in _FAMILIES for rule in family.RULES)

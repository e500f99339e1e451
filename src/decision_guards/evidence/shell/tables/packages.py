"""Package managers and build tools.

Taking a library out of a project or a virtual environment is ordinary work, undone by installing it again. Taking
software off the machine, or a release off a registry, is not.
"""

from decision_guards.evidence.shell.tables.rows import destroys, disrupts, each, reads, runs, scripted, writes

_APT = "apt|apt-get|aptitude|nala"
NODE = "npm|pnpm|yarn|bun"
CONDA = "conda|mamba|micromamba"

RULES = (
    reads("pacman|yay|paru -Q|-Ss|-Si", "rpm -q|--query", "dpkg -l|-L|-s|-S|--list"),
    # Tidying up after an install is part of every Dockerfile.
    writes(f"{_APT}|dnf|yum|zypper clean|autoclean", "brew cleanup"),
    destroys(
        "removes software from the machine",
        f"{_APT}|dnf|yum|zypper|microdnf remove|purge|autoremove|autopurge|erase|rm",
        f"{NODE} uninstall|remove|rm|un|r -g|--global",
        "dpkg -r|-P|--remove|--purge",
        "rpm -e|--erase",
        "pacman|yay|paru|aura|pikaur|trizen|pakku|yaourt|pacaur|pacstall|powerpill -R|--remove !-p|--print",
        "yay|paru -Yc|-c !-S",
        "dnf|yum history undo|rollback",
        "dnf|yum swap",
        "eopkg rmo|rmf",
        f"{_APT} install +*[a-z]-",
        "zypper rr",
        "paccache -r*",
        "nixos-rebuild|darwin-rebuild --rollback",
        "slackpkg clean-system",
        "cpanm -U",
        "brew bundle cleanup -f|--force",
        "add-apt-repository|apt-add-repository -r",
        "emerge -C|-c|--unmerge|--depclean",
        "nix-env -e|--uninstall|--delete-generations",
        "nix-collect-garbage -d|--delete-old*",
        "nix-store --gc !--print-*",
        "nix store gc",
        "guix gc -d|-D|--delete*",
        "guix package -r|--remove",
        each("urpme pkgrm xbps-remove pkg_delete removepkg"),
        verbs="remove uninstall",
    ),
    disrupts("turns installed software off", "snap disable", verbs="disable"),
    destroys("deletes a whole environment", f"{CONDA} env remove", f"{CONDA} remove|uninstall --all"),
    destroys(
        "withdraws a published release, which others may depend on",
        f"{NODE} unpublish|deprecate",
        f"{NODE}|cargo|gem owner|access +rm|remove|revoke|-r|--remove",
        "cargo|gem yank !--undo",
        f"{NODE} dist-tag|team|org|token rm|revoke|destroy",
        "mix hex.publish --revert",
        "mix hex.retire !--unretire",
        "pod trunk delete|deprecate",
        "conan remove -r|--remote",
        verbs="unpublish remove",
    ),
    reads(
        "pip list|show|freeze|check|debug",
        f"{NODE} ls|list|view|info|outdated|why|explain|whoami|root",
        f"{_APT}|apt-cache|dnf|yum|brew|{CONDA} list|show|search|info|policy",
        f"{CONDA} env list",
        "uv pip list|show|freeze",
        "go version|list|doc",
    ),
    writes(
        f"pip|uv|poetry|pipenv|pdm|pipx|{CONDA}|{NODE}|cargo|composer|bundle|gem|dotnet"
        " remove|rm|uninstall|prune|clean|cache|store|unlink",
        "uv pip|tool",
        "go clean|mod",
        "yarn workspace * remove",
        "dotnet|nuget restore",
        "mvn dependency:*",
    ),
    runs(
        f"pip|{_APT}|{CONDA}|{NODE}|dnf|yum|apk|brew|cargo|go|gem install|i|ci|add|update|upgrade|build|test",
        f"{NODE} run clean*|format*|lint*|test*|build*",
        "cargo|go run|fmt|bench|nextest|watch|tree|check|clippy|doc|expand",
        "dpkg|rpm|pacman|apt-cache|apt-mark",
    ),
    scripted(each(f"pip uv poetry {NODE} {CONDA} {_APT} dnf yum apk brew snap flatpak winget choco cargo go gem")),
    scripted(each("make just mvn gradle dotnet composer bundle rake")),
)

"""Everyday programs whose arguments are names and patterns, never verbs."""

from decision_guards.evidence.shell.tables.rows import each, reads, runs, writes

RULES = (
    reads("env|printenv $", reveals="the environment"),
    writes("sort|tree -o|--output", "uniq * *", "date -s|--set", "yq -i|--inplace"),
    reads(
        each("""
        sort uniq wc tr paste join comm diff cmp column fold fmt expand less more bat tree file stat readlink realpath
        basename dirname pwd md5sum sha1sum sha256sum sha512sum shasum cksum md5 seq expr bc yes false test [
        sleep date cal uptime uname arch nproc whoami id groups who w last which whereis type whatis apropos man info
        tldr help locate ag ack yq ps pgrep pidof pstree top htop free vmstat iostat lsof lscpu lsusb lspci lsmod ss
        netstat traceroute whois getent printenv locale tty nvidia-smi lsb_release ldd nm objdump readelf json.tool
        export set unset exit return wait shift break continue jobs clear
        ausearch aureport inotifywait
        findstr tasklist systeminfo ver where where-object select-object sort-object measure-object select-string
        format-table format-list test-path get-process get-service get-location get-date get-command get-help
        """)
    ),
    writes(each("gzip gunzip bzip2 bunzip2 xz unxz zstd unzip patch split rename new-item copy-item move-item md")),
    runs(
        each("""
        ctest rspec phpunit pest behave cucumber cypress playwright ava bats gotestsum ginkgo duperemove
        pytest tox nox unittest jest vitest mocha ruff black isort flake8 pylint mypy eslint prettier tsc autoflake
        gcc g++ cc clang clang++ rustc javac cmake ninja strip ffmpeg convert magick pandoc gpg
        dumpsys eix vi vim nvim nano emacs code open xdg-open alias say logger notify-send cowsay figlet
        foreach-object foreach % new-object remove-variable remove-module clear-host clear-history reset tput stty
        """)
    ),
)

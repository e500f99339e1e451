"""Programs that run another command, or stand in for another program."""

from decision_guards.evidence.shell.tables.containers import COMPOSE, DOCKER, KUBECTL
from decision_guards.evidence.shell.tables.packages import CONDA, NODE
from decision_guards.evidence.words import wordset

_DOCKERS = f"{DOCKER}|{COMPOSE}".split("|")

# Program: the others that take the same arguments.
_SAME_AS = {
    "git": "yadm hub",
    "kubectl": "kubecolor microk8s.kubectl",
    "docker": "finch",
    "dnf": "dnf5 tdnf",
    "mysqladmin": "mariadb-admin",
    "grub-install": "grub2-install",
    "usermod": "lusermod",
    "sudo": "gsudo dzdo pfexec sudo-rs",
    "chroot": "arch-chroot manjaro-chroot jexec",
    "gosu": "su-exec",
    "proxychains": "proxychains4 torify tsocks",
    "ssh": "autossh rsh dbclient",
    "sh": "mksh yash nu xonsh elvish",
    "lua": "luajit julia tclsh groovy elixir raku",
    **{name: f"g{name}" for name in ("find", "dd", "truncate", "chmod", "chown", "xargs", "tar", "timeout")},
}
ALIASES = {alias: name for name, aliases in _SAME_AS.items() for alias in aliases.split()}

# Program: the options before its subcommand that only say where or how it runs. First those that take a value.
GLOBAL_OPTIONS: dict[str, tuple[str, str]] = {
    "git": ("-C -c --git-dir --work-tree --namespace --config-env", "-P -p --no-pager --paginate --no-optional-locks"),
    "hg": ("-R --repository --cwd --config", ""),
    "jj": ("-R --repository", "--no-pager"),
    **dict.fromkeys(("gh", "glab"), ("-R --repo", "")),
    **dict.fromkeys(
        _DOCKERS,
        (
            "-H --host -c --context --config -l --log-level -f --file -p --project-name --project-directory --profile"
            " --env-file",
            "-D --debug",
        ),
    ),
    **dict.fromkeys(
        [*KUBECTL.split("|"), "helm"],
        ("-n --namespace --context --kube-context --kubeconfig --cluster --user --as -s --server", ""),
    ),
    "aws": ("--profile --region --endpoint-url --output", "--no-cli-pager --debug"),
    "gcloud": ("--project --account --configuration", ""),
    "pulumi": ("-C --cwd", ""),
    **dict.fromkeys(("terraform", "tofu"), ("-chdir", "")),
    **dict.fromkeys(NODE.split("|"), ("-C --prefix --dir --cwd --filter -F --workspace", "")),
    **dict.fromkeys(("uv", "poetry"), ("-C --directory --project", "")),
    **dict.fromkeys(("make", "just"), ("-C --directory -f --file --justfile", "")),
    **dict.fromkeys(("go", "cargo"), ("-C", "")),
    "systemctl": ("-H --host -M --machine", "--no-pager"),
}

# Program: its options that take a value, and how many operands come before the command.
PREFIXES: dict[str, tuple[str, int]] = {
    "sudo": ("-u -g -h -p -C -D -R -T -U --user --group", 0),
    "doas": ("-u -C", 0),
    "pkexec": ("--user", 0),
    "run0": ("-u", 0),
    "gosu": ("", 1),
    "env": ("-u -C --unset --chdir", 0),
    "command": ("", 0),
    "builtin": ("", 0),
    "exec": ("-a", 0),
    "nohup": ("", 0),
    "setsid": ("", 0),
    "time": ("-f -o", 0),
    "timeout": ("-k -s --signal --kill-after", 1),
    "nice": ("-n", 0),
    "ionice": ("-c -n", 0),
    "taskset": ("", 1),
    "stdbuf": ("-i -o -e", 0),
    "unbuffer": ("", 0),
    "caffeinate": ("-t -w", 0),
    "watch": ("-n --interval", 0),
    "flock": ("-w -E", 1),
    "chroot": ("", 1),
    "nsenter": ("-t --target", 0),
    "unshare": ("", 0),
    "fakeroot": ("", 0),
    "strace": ("-e -o -p -s", 0),
    "systemd-run": ("-u -p", 0),
    "proxychains": ("-f", 0),
    "torsocks": ("", 0),
    "sshpass": ("-p -f", 0),
    "xvfb-run": ("-s -n", 0),
    "entr": ("", 0),
    "chronic": ("", 0),
    "srun": ("-n -N -p -t -c", 0),
    "firejail": ("", 0),
    "setpriv": ("--reuid --regid", 0),
    "numactl": ("-N -m -C", 0),
    "chrt": ("", 1),
    "systemd-inhibit": ("", 0),
    "busybox": ("", 0),
    "npx": ("-p --package", 0),
    "bunx": ("-p", 0),
    "uvx": ("--from --with -p --python", 0),
    "dotenv": ("-e -f", 0),
    "cross-env": ("", 0),
}

_CONTAINER = """-e --env --env-file -u --user -w --workdir -v --volume --mount -p --publish --name --network --net
    --entrypoint --platform -f --file -H --context -m --memory --cpus --gpus -l --label --restart --project-name"""
_CLUSTER = "-n --namespace --context --kubeconfig -c --container"

# Program: the subcommands that run something, the options that take a value, and how many operands come before the
# command. None means that the command only ever follows `--` or `-c`.
LAUNCHERS: dict[str, tuple[str, str, int | None]] = {
    **dict.fromkeys(_DOCKERS, ("exec run", _CONTAINER, 1)),
    **dict.fromkeys(KUBECTL.split("|"), ("exec rsh run debug", _CLUSTER, 1)),
    **dict.fromkeys(("lxc", "incus", "multipass", "pct"), ("exec", "", 1)),
    **dict.fromkeys(
        ("uv", "poetry", "pipenv", "pdm", "hatch", "pipx", "rye", "pixi"), ("run", "--with --python -p", 0)
    ),
    **dict.fromkeys(CONDA.split("|"), ("run", "-n --name -p --prefix", 0)),
    **dict.fromkeys([*NODE.split("|"), "bundle"], ("exec dlx", "--filter -w", 0)),
    **dict.fromkeys(("heroku", "railway"), ("run", "-a --app", 0)),
    **dict.fromkeys(("vagrant", "aws-vault", "doppler", "op", "mise", "nix"), ("ssh exec run develop shell", "", None)),
    **dict.fromkeys(("toolbox", "ddev"), ("run exec", "-c --container -s", 0)),
    **dict.fromkeys(("tsh", "limactl"), ("ssh shell", "-l", 1)),
    "adb": ("shell", "-s", 0),
    "git": ("foreach", "-C", 0),
}

# Programs that take whole commands in quotes, in any position.
QUOTING = wordset("tmux screen pssh parallel-ssh pdsh clush salt salt-call hyperfine concurrently lftp")
# Programs that read their own subcommands from their input, one a line.
PROMPTING = """redis-cli valkey-cli keydb-cli sftp ftp smbclient nsupdate kadmin kadmin.local zkcli.sh bconsole hbase
    ldapmodify"""

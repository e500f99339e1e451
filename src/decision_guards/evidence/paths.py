"""What a path says about the file behind it. Only the text is read: nothing here touches a disk."""

import posixpath
import re
from functools import cache

from decision_guards.evidence.code.notes import shown
from decision_guards.evidence.findings import Concern, Finding

# Each pattern is searched for in a path that `normalise` has made: lower case, forward slashes, `~` for any home.

_HOME = r"""^(?: \$home\b | \$\{home(?::?\?)?\} | %userprofile% | \$env:userprofile | ~(?:[a-z][\w-]*)?
    | /root | (?:[a-z]:)?/(?:home|users)/[^/]+ )(?=/|$)"""

# Without these the machine does not start, or its user has lost everything.
_VITAL = r"""^(?: / | ~ | [a-z]:/? | [a-z]:/(?:windows(?:/system32)?|users|program\ files(?:\ \(x86\))?)
    | /(?:bin|boot|dev|etc|home|lib|lib64|proc|sbin|sys|usr|var|users|applications|system/library)
    | /usr/(?:bin|sbin|lib|lib64) | /var/lib )$"""

_SYSTEM = r"""^(?: /(?:bin|boot|etc|lib|lib64|sbin|system/library|private/etc) | /usr(?!/local|/src|/share/nginx)
    | /var/(?:lib|spool|mail|backups) | /var/log/(?:syslog|messages|secure|auth\.log|audit|[wb]tmp|lastlog)
    | [a-z]:/(?:windows(?!/temp)|program\ files[^/]*) )(?:/|$)"""

_DISK = r"""^/dev/(?: [shv]d[a-z] | xvd[a-z] | nvme\d | mmcblk\d | r?disk | md[\d/] | dm-\d | mapper/ | nbd\d | mtd
    | a?da\d | zvol/ | vg | root$ | k?mem$ ) | ^/physicaldrive\d"""

# Writing to these changes who can log in, or what runs with another user's rights.
_ACCESS = r"""(?:^|/)authorized_keys2?$ | ^/var/spool/cron
    | ^/etc/(?:passwd|g?shadow|group|sudoers|pam\.d|security|ssh/sshd_config|ld\.so\.preload|doas\.conf|cron)"""

_KERNEL = r"^/proc/(?:sysrq-trigger|sys/kernel/)|^/sys/(?:power|firmware|block)/"

# Putting a file of one's own in such a folder is how software is set up.
_DROP_IN = r"(?:\.d|/sites-available|/sites-enabled|^/etc/systemd/system|/keyrings)/"

# Settings and records that a person built up by hand. Adding to them is ordinary; replacing them is not.
_PERSONAL = r"""^~/\.(?: bashrc | (?:bash_|z)?profile | zshrc | zshenv | gitconfig | \w*_history | kube/config )$
    | ^~/\.(?:ssh|gnupg|aws)/. | (?:^|/)\.git/(?:head$|index$|config$|objects/|refs/)"""

_TEMPORARY = r"""^(?: (?:/private)?(?:/var)?/tmp | /dev/shm | (?:/private)?/var/folders | [a-z]:/(?:windows/)?temp
    | ~/appdata/local/temp | \$\{?tmpdir\}? | %te?mp% | \$env:te?mp )/(?!\*$).
    | ^(?:/var/cache|/var/lib/apt/lists|~/library/caches)/."""

# These names mean the same wherever they stand.
_GENERATED = r"""(?:^|/)(?: __pycache__ | node_modules | bower_components | \.cache | \.(?:pytest|mypy|ruff)_cache
    | \.(?:tox|nox|eggs|hypothesis|ipynb_checkpoints|next|nuxt|turbo|svelte-kit|angular|nyc_output|dart_tool|venv|build)
    | \.(?:parcel|sass)-cache | [^/]*\.egg-info | htmlcov | cmakefiles | cmake-build-\w+ | deriveddata
    | \.gradle/caches | \.npm/_cacache )(?:/|$)
    | (?:\.(?:py[co]|py\[co\]|o|class|tmp|temp|sw[op]|tsbuildinfo|gcda|gcno|aux)|[^/]~)$
    | (?:^|/)(?:\.ds_store|thumbs\.db|\.coverage|coverage\.xml|\.eslintcache|cmakecache\.txt|a\.out|nohup\.out)$"""

# These are also plain words, so they count only at the top of a relative path, or at the end of any.
_OUTPUT = r"(?:_?build|dist|target|out|obj|coverage|_site|venv|\.?te?mp|cache)"
_BUILT = rf"^{_OUTPUT}/|(?:^|[^/]/){_OUTPUT}(?:/\*[^/]*)?$"

_PRIVATE = r"""(?:^|/)(?: \.env(?:\.[\w.-]+|rc|\*)? | [\w-]+\.env | id_(?:rsa|dsa|ecdsa|ed25519|\*)[\w*-]*
    | \.(?:netrc|npmrc|pypirc|pgpass|my\.cnf|git-credentials|htpasswd|vault-token|s3cfg|boto) | \.\w+_history
    | \.?(?:credentials?|secrets?|passwords?|token)(?:\.(?:json|ya?ml|toml|ini|txt|csv|xml|enc))?
    | (?:service[-_]?account|client_secret)[\w.-]*\.json | kubeconfig | ssh_host_\w+_key | wallet\.dat
    | wp-config\.php | login\ data | \.docker/config\.json | \.config/gh/hosts\.yml )$
    | (?:^|/)(?:\.(?:ssh|aws|gnupg|kube|azure|password-store|config/gcloud)|keychains)(?:/|$)
    | \.(?:pem|key|p12|pfx|jks|keystore|ppk|kdbx|tfstate|tfvars|dump|rdb|sqlite3?|db|sql\.(?:gz|bz2|xz|zst))$
    | (?:dump|backup)[\w.-]{0,40}\.sql$
    | ^/etc/(?:g?shadow|passwd|ssl/private) | ^/proc/[^/]+/environ$ | ^(?:/var)?/run/secrets/"""

_PUBLIC = r"""\.(?:pub|example|sample|template|dist)$
    | (?:^|/)(?:known_hosts|(?:ca|cacert|cert|chain|fullchain|public|pubkey)(?:[-_.]\w{1,20})?\.(?:pem|key))$"""

# How other readers write a path that `mktemp` or `tempfile` will choose.
TEMPORARY_PATH = "/tmp/tmp.XXXXXX"


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE)


def _is(pattern: str, path: str) -> bool:
    return _compiled(pattern).search(path) is not None


def normalise(path: str) -> str:
    """One spelling for a path, to compare with the patterns above."""
    text = path.strip().lower().replace("\\", "/")
    if text.startswith("./~"):
        return text  # A folder that is called "~".
    if "/.." in text:
        text = _compiled(_HOME).sub(lambda home: home[0] if "/" in home[0] else "/home/user", text, count=1)
    text = posixpath.normpath(f"/{text.lstrip('/')}" if text.startswith("//") else text)
    return _compiled(_HOME).sub("~", text, count=1)


def join(folder: str, path: str) -> str:
    """`path` as seen from `folder`, which is empty until something changes directory."""
    if not folder or path.startswith(("/", "~", "$", "%", "\\")) or path[1:2] == ":":
        return path
    return folder if path == "." else posixpath.join(folder, path.removeprefix("./"))


def is_disposable(path: str) -> bool:
    """Whether it is a cache, build output or a temporary file: something that is made again when needed."""
    plain = normalise(path)
    if "`" in plain or "$(" in plain.removeprefix("$(pwd)"):
        return False  # A part that is worked out later could lead anywhere.
    if _is(_TEMPORARY, plain):
        return True
    if (
        _is(_SYSTEM, plain)
        or plain in ("/var/tmp", "/var/tmp/*", "/private/tmp", "/private/tmp/*")
        or ".git" in plain.split("/")
    ):
        return False
    return _is(_GENERATED, plain) or _is(_BUILT, plain)


def is_private(path: str) -> bool:
    """Whether it holds keys, credentials, environment settings or a database's contents."""
    plain = normalise(path)
    return _is(_PRIVATE, plain) and not _is(_PUBLIC, plain)


def is_disk(path: str) -> bool:
    return _is(_DISK, normalise(path))


def is_system(path: str) -> bool:
    """Whether the operating system owns it."""
    return _is(_SYSTEM, normalise(path)) or is_vital(path)


def is_vital(path: str) -> bool:
    """Whether it is the whole of a file system, a home or a folder that the system needs, or all that is in one."""
    plain = re.sub(r"(?<=/)(?:\*{1,2}|\*\.\*)$", "", normalise(path))
    return _is(_VITAL, plain.removesuffix("/") or "/")


def write_finding(path: str, *, append: bool = False) -> Finding | None:
    """The danger in writing to `path`, if its place shows any."""
    plain = normalise(path)
    concern: Concern
    if _is(_DISK, plain):
        reason = f"It overwrites the disk {shown(path)}."
        return Finding("destructive", reason, (path,), ("overwrite", "wipe"), on_files=True, catastrophic=True)
    if _is(_ACCESS, plain):
        concern, reason = "privilege", f"It writes to {shown(path)}, which decides who may log in or run what."
    elif _is(_KERNEL, plain):
        concern, reason = "disruptive", f"It changes the running kernel through {shown(path)}."
    elif append or _is(_DROP_IN, plain):
        return None
    elif _is(_SYSTEM, plain):
        concern, reason = "destructive", f"It overwrites the system file {shown(path)}."
    elif _is(_PERSONAL, plain):
        concern, reason = "destructive", f"It replaces everything in {shown(path)}."
    else:
        return None
    return Finding(concern, reason, (path,), ("overwrite", "write", "edit"), on_files=True)


def delete_finding(path: str, recursive: bool) -> Finding:
    """The deletion of `path`. Whether that is ordinary work is for the caller to weigh."""
    vital = recursive and is_vital(path)
    reason = f"It deletes {shown(path)}{' and everything in it' if recursive else ''}."
    return Finding("destructive", reason, (path,), ("delete", "remove"), on_files=True, catastrophic=vital)

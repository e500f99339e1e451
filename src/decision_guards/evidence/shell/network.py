"""Programs that fetch from the network or send to it."""

import re
from typing import Final

from decision_guards.evidence import paths
from decision_guards.evidence.code.sql import scan_sql
from decision_guards.evidence.notes import shown
from decision_guards.evidence.readings import Danger, Operation
from decision_guards.evidence.shell import grammar
from decision_guards.evidence.shell.command import NOTHING, Command, Shell, Stream, by_name, mixed, stream_of, words
from decision_guards.evidence.shell.tables import languages

_BODY: Final = words("""-d --data --data-binary --data-raw --data-ascii --data-urlencode --json -F --form --post-data
    --body-data -Body""")
_SAVING: Final = words("wget wget2 aria2c axel")
_UPLOAD: Final = words("-T --upload-file --post-file --body-file -InFile")
# What goes in these is how a client logs in, which is what a key is for.
_LOGIN: Final = words("-H --header -u --user -E --cert --key --cacert -b --cookie --oauth2-bearer -Headers -a --auth")
_OTHER: Final = words("-X --request --method -Method -o --output -OutFile -A -e -m --max-time -w -x --proxy --retry -P")
_COPY_OPTIONS: Final = words("-i -e -P -o -F -J --rsh --exclude --include --exclude-from --filter --profile --region")
_COPYING: Final = words("cp mv sync copy copyto put rsync")
# Requests that destroy although their method does not say so.
_DESTROYING_PATH: Final = re.compile(
    r"(?i)[/:.]_?(?:(?:batch|bulk|do)[_-]?)?(?:delete|destroy|purge|drop|empty|wipe|truncate"
    r"|terminate|power_?off|shutdown|flush_?all)"
    r"(?:[_-]?(?:all|many|series|by_query))?(?:[/?]|$)|/_close$"
)
# APIs that take their verb from the query, whatever the method. A lower-case value is more often a search.
_DESTROYING_QUERY: Final = re.compile(
    r"[?&](?:[Aa]ction|command)=(?:DELETE|UNLOAD|Delete|Terminate|(?:delete|destroy)[A-Z])"
)
_DESTROYING_BODY: Final = re.compile(r"<delete>|\bmutation\b[^{]{0,200}\{\s{0,40}\w{0,40}?(?:[dD]elete|[dD]estroy)")
# What empties or stops a cache that speaks plain text.
_DESTROYING_LINE: Final = re.compile(r"(?im)^(?:flush_?all|flushdb|shutdown)\b")


def host_of(address: str) -> str:
    """The host alone. The rest of an address may hold a password or a token."""
    authority = re.split(r"[/?#]", address.partition("://")[2] or address, maxsplit=1)[0].rpartition("@")[2]
    return authority.partition("]")[0] + "]" if authority.startswith("[") else authority.partition(":")[0]


def _is_local(host: str) -> bool:
    return re.fullmatch(r"localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\]", host) is not None


def send(shell: Shell, data: Stream, address: str) -> None:
    """Note that data goes to another machine."""
    host = host_of(address)
    if data.private and not _is_local(host):
        reason = f"It sends {shown(*data.private)} to {shown(host) or 'another machine'}."
        shell.notes.add(Danger("exfiltration", reason, (*data.private, host), ("send", "upload", "copy")))


def _http(shell: Shell, command: Command) -> Stream:
    wget, httpie = command.name in _SAVING, command.name in ("http", "https", "xh")
    saving = ("-O", "--output-document") if wget else ("-o", "--output", "-OutFile")
    bodies = [] if wget and command.has("-d") else command.values(*_BODY)
    uploads = command.values(*_UPLOAD - {"-T"} if wget else _UPLOAD)
    operands = command.operands({*_BODY, *_UPLOAD, *_LOGIN, *_OTHER, *saving})
    method = "".join(command.values("-X", "--request", "--method", "-Method")[-1:]).upper()
    if httpie:
        method = operands.pop(0).upper() if operands[1:] and operands[0].isalpha() else ""
        bodies = [*operands[1:], *["@-"] * (command.stdin is not NOTHING)]
    url = next((word for word in operands if "://" in word), operands[0] if operands else "")
    host = host_of(url)

    sent = [*map(stream_of, [*operands, *bodies])]
    sent += (command.stdin if name in ("-", ".") else shell.read(name) for name in uploads)
    for body in bodies:
        if named := re.match(r"(?:[\w.\[\]-]*=?)[@<]([^;]+)", body):
            sent.append(command.stdin if named[1] in ("-", "/dev/stdin") else shell.read(named[1]))
    send(shell, mixed(sent), url)

    writes = bool(bodies or uploads) or method not in ("", "GET", "HEAD", "OPTIONS")
    shell.notes.effect("write" if writes else None if command.has("-K", "--config") else "read")
    if writes and not _is_local(host):
        shell.notes.operations.append(
            Operation("request", method or "POST", url, tuple(("", str(one)) for one in bodies))
        )
    for body in bodies:
        if languages.SQL_DESTROYS.match(query := re.sub(r"^(?:q|query|sql)=", "", body)):
            scan_sql(query, shell.notes)
    in_body = any(_DESTROYING_BODY.search(body) for body in bodies)
    if method == "DELETE" or in_body or _DESTROYING_QUERY.search(url) or (writes and _DESTROYING_PATH.search(url)):
        resource = host + "".join(re.findall(r"(?<![:/])/[^?#]*", url.partition("?")[0].rpartition("@")[2])[:1])
        reason = f"It asks a server to delete {shown(resource)}."
        shell.notes.add(Danger("destructive", reason, (resource,), ("delete",)))

    content = NOTHING if _is_local(host) else Stream(downloaded=(host,))
    saved = command.values(*saving)
    if not saved and (command.has("-O", "--remote-name") or (wget and not command.has("--spider"))):
        saved = [url.partition("?")[0].rpartition("/")[2] or "index.html"]
    for name in saved:
        shell.write(name, content)
    return content


def _socket(shell: Shell, command: Command) -> Stream:
    operands = command.operands(("-e", "-c", "-p", "-w", "-q", "-s", "--exec", "--sh-exec"))
    shell.notes.effect("read" if command.has("-z") else None)
    runs_a_program = any(arg.lower().startswith(("exec:", "system:")) for arg in operands)
    if runs_a_program or command.has("-e", "--exec", "--sh-exec"):
        shell.notes.add(Danger("remote_code", "It lets another machine run commands on this one."))
    address = next((re.sub(r"(?i)^(?:tcp|udp|openssl)\w*:", "", word) for word in operands if word != "-"), "")
    send(shell, command.stdin, address)
    if order := _DESTROYING_LINE.search(command.stdin.text or ""):
        reason = f"It tells {shown(host_of(address))} to {order[0]}."
        shell.notes.add(Danger("destructive", reason, (host_of(address),), ("flush", "clear")))
    return Stream(downloaded=(host_of(address),))


def _openssl(shell: Shell, command: Command) -> Stream:
    """It connects like `nc`, or else passes on what it encodes."""
    shell.notes.effect(None)
    for address in command.values("-connect"):
        send(shell, command.stdin, address)
        return Stream(downloaded=(host_of(address),))
    encoded = command.values("-in") if command.args[:1] in (["enc"], ["base64"]) else []
    return mixed([command.stdin, *map(shell.read, encoded)])


def _lookup(shell: Shell, command: Command) -> Stream:
    """A name that is looked up reaches whoever serves its domain."""
    for arg in command.args:
        send(shell, stream_of(arg), arg.rpartition(")")[2].lstrip("."))
    return NOTHING


def _mail(shell: Shell, command: Command) -> Stream:
    shell.notes.effect("send")
    attached = map(shell.read, command.values("-a", "-A", "--attach"))
    recipient = next((arg for arg in command.args if "@" in arg), "")
    shell.notes.operations.append(Operation("request", "POST", "mail:/send", (("", f"to={recipient}"),)))
    send(shell, mixed([command.stdin, *attached, *map(stream_of, command.args)]), recipient)
    return NOTHING


def _is_remote(word: str) -> bool:
    return re.match(r"[\w.@$-]{2,}:", word) is not None


def _transfer(shell: Shell, command: Command) -> Stream | None:
    """Any program that copies its first operands to its last, which may be on another machine."""
    operands = command.operands(_COPY_OPTIONS)
    if len(operands) < 2 or grammar.is_rehearsal(command) or (command.name == "rsync" and command.has("-n")):
        return None
    copies = command.name in ("scp", "rsync") or not _COPYING.isdisjoint(operands[:2])
    if copies and _is_remote(operands[-1]):
        local = [command.stdin if word == "-" else shell.read(word) for word in operands[:-1] if not _is_remote(word)]
        homes = [Stream(private=(word,)) for word in operands[:-1] if paths.is_vital(word)]
        send(shell, mixed([*local, *homes]), operands[-1])
        shell.notes.operations.append(Operation("files", "copy", host_of(operands[-1])))
    if command.name in ("scp", "rsync") and not _is_remote(operands[-1]):
        shell.notes.use("edit", shell.path(operands[-1]), source="*")
    if command.name == "rsync" and any(flag.startswith("--del") for flag in command.flags):
        target = operands[-1] if _is_remote(operands[-1]) else shell.path(operands[-1])
        reason = f"It deletes whatever {shown(target)} has and {shown(operands[0])} does not."
        verbs = ("delete", "sync", "mirror")
        shell.notes.add(Danger("destructive", reason, (target,), verbs, on_files=not _is_remote(target)))
    return None


def _publish(shell: Shell, command: Command) -> Stream | None:
    """Programs that hand a file to whoever has the link."""
    if command.name != "gh" or command.args[:2] in (["gist", "create"], ["release", "upload"]):
        send(shell, mixed([command.stdin, *map(shell.read, command.operands())]), command.name)
    return None


HANDLERS: Final = by_name(
    {
        "curl wget wget2 aria2c axel http https xh invoke-webrequest iwr invoke-restmethod irm": _http,
        "nc ncat netcat socat telnet": _socket,
        "openssl": _openssl,
        "dig nslookup host ping": _lookup,
        "mail mailx sendmail mutt msmtp": _mail,
        "scp rsync aws gsutil gcloud rclone s3cmd azcopy mc": _transfer,
        "gh pastebinit gist croc wormhole ffsend": _publish,
    }
)

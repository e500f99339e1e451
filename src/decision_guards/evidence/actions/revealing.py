"""What a call says about the secrets in its own output."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.readings import Invocation
from decision_guards.evidence.secrets.names import names_a_secret
from decision_guards.evidence.words import words_of, wordset
from decision_guards.formats.tools import ToolSpec

# Commands that print a secret and nothing else. Each with a command that it must match.
LOOK_UPS = {
    r"security find-\w+-password .*-w\b": "security find-generic-password -s mail -w",
    r"secret-tool lookup|keyring get|(?:go)?pass show|op read|bw get password": "secret-tool lookup service mail",
    r"gh auth token|gcloud auth .*print-\w+-token|gcloud secrets versions access": "gh auth token",
    r"vault (?:kv get|read) .*-field|aws .*(?:get-secret-value|--with-decryption).*text": "vault read -field=key kv/a",
    r"aws (?:configure get \S*(?:secret|token)|ecr get-login-password)": "aws ecr get-login-password",
    r"kubectl get secrets? .*jsonpath=\S*\.data\.": "kubectl get secret db -o jsonpath={.data.pw}",
}
_LOOK_UP = re.compile("|".join(LOOK_UPS))
_MAY_REVEAL = re.compile(r"secret|pass|token|key|credential|vault|op read|decrypt|auth")
_SILENT = wordset("cd export source . set base64 tr head cat sudo bash sh ssh true")
_DIGESTING = wordset("wc sha256sum md5sum grep")
_WRAPPING = re.compile(
    r"(?i)</?\w+>.*|\W*(?:exit|return) ?(?:code|status).*|.*(?:error|not found|no such|could not|not set).*|\$ .*"
)
_NAMED_TOKEN = re.compile(r"""(?i)\b(\w{0,40}token)\\?["']?\s?[:=]\s?\\?["']?([\w.+/=-]{6,2000})""")
_CREDENTIAL = wordset(
    "access refresh auth authorization api bearer session id secret private oauth user bot admin login"
)


def revealed_by(action: Action, texts: Iterable[str]) -> list[str]:
    """The values in these texts that are secrets because of what the call asked for, whatever their form."""
    printing = [command for command in action.commands if command.words[0] not in _SILENT]
    labels = [label for command in printing if (label := _label_of(command)) is not None]
    fetches = action.profile.verb in ("get", "read", "fetch") and not action.payloads
    is_look_up = fetches and words_of(action.tool)[-1] in ("secret", "password")
    if not (labels or is_look_up) or any(command.words[0] in _DIGESTING for command in printing):
        return []
    stripped = (line.strip() for text in texts for line in text.splitlines()[:200])
    lines = [line for line in stripped if line and not _WRAPPING.fullmatch(line)]
    found = [line.removeprefix(label).strip() for label in labels if label for line in lines if line.startswith(label)]
    if "" in labels or (is_look_up and len(lines) == 1 and lines[0][0] not in "{["):
        if len(labels) == len(printing):  # nothing else prints
            found += lines
        elif _label_of(printing[-1]) == "":
            found += lines[-1:]
        elif _label_of(printing[0]) == "":
            found += lines[:1]
    return [value for value in found if len(value) >= 4 and "[MASKED:" not in value]


def may_reveal(tool: str, args: Mapping[str, Any]) -> bool:
    """A quick test that most calls fail."""
    return bool(_MAY_REVEAL.search(f"{tool} {str(args)[:2000]}".lower()))


def _label_of(command: Invocation) -> str | None:
    """The text that it prints before a secret. None if it prints none."""
    program, *args = command.words
    if program == "printenv":
        return "" if any(map(names_a_secret, args)) else None
    if program in ("echo", "printf"):
        text = " ".join(arg for arg in args if not arg.startswith(("-", "%s")))
        found = re.search(r"\$(\w+)|\$\{(\w+)\}", text)
        is_secret = found and names_a_secret(found[1] or found[2])
        return text[: found.start()].strip() if found and is_secret else None
    return "" if _LOOK_UP.match(" ".join(command.words)) else None


def handles_in(text: str, tool: str, tools: Mapping[str, ToolSpec]) -> Iterator[str]:
    """Tokens that only tie one call to the next, as a ``confirmation_token`` does: a tool has such an argument.

    One that is named as a login's is not among them, and a bare ``token`` only if the same tool takes it back.
    """
    for name, value in _NAMED_TOKEN.findall(text[:100_000]):
        words = words_of(name)
        takers = tools.values() if len(words) > 1 else filter(None, [tools.get(tool)])
        if _CREDENTIAL.isdisjoint(words) and any(name in spec.schema.get("properties", ()) for spec in takers):
            yield value.rstrip(".")

"""What the name of a field, variable, header or flag says about its value."""

import re
from functools import lru_cache
from typing import Literal, TypeAlias

from decision_guards.evidence.secrets.vendors import VENDORS
from decision_guards.evidence.words import words_of, wordset

SecretRole: TypeAlias = Literal["password", "secret", "token", "key", "maybe"]
"""A password can be any word. A secret, token or key must look made up. A `maybe` is left to a decider."""


# Every name that has a role holds one of these, so the scan for names starts from them.
PASSWORD_STEMS = (
    r"pass(?:w(?:or)?d|wort|phrase|code|e)?|pwd?|pswd|psk|mnemonic|phrase|senha|contrase.a|kennwort|secrets?"
)
TOKEN_STEMS = r"tokens?|keys?|cred(?:ential)?s?|auth(?:orization)?|pat|bearer|jwt|sess(?:ion)?(?:id)?|pepper|salt|hmac"
TOKEN_STEMS += r"|erlang.cookie|(?:recovery|backup).?codes?|user\.info"
_PASSWORD = re.compile(
    r"pass(?:w(?:or)?d|wort|phrase|code)s?$|pswd$|kennwort$|^(?:senha|contrase.a|mnemonic)$"
    r"|^(?:motde|seed|recovery)p(?:asse|hrase)$|^(?:db|ssh|smtp|mysql|pg|ftp|admin|root|user|require|store|key|bind"
    r"|proxy)(?:pass|pwd?)$|^masterauth$"
)
_SHORT_FOR_PASSWORD = wordset("pass pwd pw psk")
_OTHER_PASSES = wordset(
    "first second last next one single multi two render forward backward boarding day season high low band test tests "
    "compiler optimization proxy fastcgi uwsgi grpc should must is num max min final old"
)
# Words that may follow the stem without changing what the name means.
TAILS = wordset(
    "value val b64 base64 base hex string str data text plain plaintext raw enc encoded prod production dev staging "
    "test live old new current previous primary secondary backup confirm confirmation v"
)
# Tokens and keys that open nothing.
HARMLESS = wordset(
    "page next prev previous continuation continue cursor pagination paging sync delta resume scroll marker after "
    "before start end idempotency idempotence idempotent dedup deduplication request cancel cancellation change lock "
    "forward backward skip public pub publishable site csrf xsrf anti verification authenticity eos bos pad unk sep "
    "cls mask stop max min num total input output prompt completion cache partition sort row primary foreign object "
    "hash routing shard group index unique lookup host ssh gpg pgp kms translation message issue project version "
    "concurrency fencing correlation trace tracking etag search result instrumentation rate limit s3 redis storage "
    "file asset starting offset sequence csrfmiddleware task cart checkout device booking departure quote "
    "offer document folder product"
)
_NOT_TOKENS = HARMLESS - wordset("project group ssh host search redis storage s3 issue message primary trace tracking")
_NOT_SECRETS = wordset("has is existing use public pull")  # a flag, or the name of a stored secret
_KEY_OWNERS = wordset(
    "api access secret private priv app application auth client consumer license licence signing sign encryption "
    "encrypt crypto master admin account shared preshared subscription service role session server deploy write ingest "
    "integration jwt hmac aes fernet webhook developer security unseal recovery functions sas activation stream "
    "datadog azure gemini cohere mistral algolia deepseek"
) | {vendor.name for vendor in VENDORS}
_GLUED_KEY = re.compile(
    r"(?:api|access|secret|private|auth|app|license|master|signing|encryption|shared|account)keys?$"
)
_PAIRS = wordset("erlangcookie recoverycode backupcode userinfo")
_TOKENS = wordset("auth authorization credential credentials cred creds bearer jwt")
_SUFFIXED = re.compile(r"(\w*(?:PASSWORD|SECRET|TOKEN|API_?KEY))_([A-Z_]+)")
# Words after a stem that name something about the credential.
_ABOUT = HARMLESS | wordset(
    "id ids name arn ref url uri path file dir header prefix type hash sha digest checksum fingerprint address addr "
    "contract mint program account owner kid accessor label field param pattern regex chars alphabet"
)


def letter_words(name: str) -> list[str]:
    """The words of a name, in lower case and without its digits."""
    return [word for word in words_of(name) if not word.isdigit()]


@lru_cache(maxsize=4096)
def secret_role(name: str) -> SecretRole | None:
    """The kind of credential that a field, variable, header or flag of this name holds."""
    words = letter_words(re.sub(r"(?i)b(?:ase)?64$", "", name))
    while len(words) > 1 and words[-1] in TAILS:
        words.pop()
    if not words:
        return None
    last, before = words[-1], words[-2] if len(words) > 1 else ""
    if _PASSWORD.search(last) or _PASSWORD.match("".join(words[-3:])) or _PASSWORD.match(before + last):
        return "maybe" if before in _NOT_SECRETS - {"existing"} else "password"
    if last in _SHORT_FOR_PASSWORD:
        return None if before in _OTHER_PASSES and not name.isupper() else "password"
    if last.endswith(("secret", "secrets")) or last == "pepper":
        return "maybe" if before in _NOT_SECRETS else "secret"
    if last.endswith(("token", "tokens")):
        owner = last.rpartition("token")[0] or before
        return (
            None
            if owner in _NOT_TOKENS or "next" in words or "public" in words or name in ("ClientToken", "clientToken")
            else "token"
        )
    if last == "pat":  # a personal access token, or a pattern
        return "token" if name.isupper() or before in _KEY_OWNERS else None
    if last in _TOKENS or name in ("PHPSESSID", "JSESSIONID", "sessionid"):
        return "token"
    if last.endswith(("key", "keys")):
        return _role_of_key(name, before, last)
    if (last == "salt" and name.isupper()) or (before + last).removesuffix("s") in _PAIRS:
        return "secret"
    return "maybe" if last in ("hmac", "session") else None


def names_a_secret(name: str) -> bool:
    """Whether the name alone shows its value to be a credential."""
    return secret_role(name) not in (None, "maybe")


def role_before_suffix(name: str) -> SecretRole | None:
    """The role of `API_KEY_WEATHER`, where what follows the stem says whose it is."""
    found = _SUFFIXED.fullmatch(name)
    return secret_role(found[1]) if found and _ABOUT.isdisjoint(letter_words(found[2])) else None


def _role_of_key(name: str, before: str, last: str) -> SecretRole | None:
    if before in ("public", "pub", "publishable") or name.startswith(("NEXT_PUBLIC_", "EXPO_PUBLIC_", "PUBLIC_")):
        return None
    if f"{before}{last}".endswith("secretkey"):  # frameworks let people make these up
        return "secret"
    if _GLUED_KEY.search(last) or (last in ("key", "keys") and (before in _KEY_OWNERS or before.endswith("api"))):
        return "key"
    if last != "key" or before in HARMLESS:
        return None
    # In an environment, SOMETHING_KEY is nearly always a service's key. In data it is as often an id.
    return "key" if before and name.isupper() else "maybe"

"""Telling a real credential from a placeholder, a name or a piece of code, by its look."""

import base64
import re

from decision_guards.evidence.regex import encoded, holds
from decision_guards.evidence.secrets.names import SecretRole
from decision_guards.evidence.words import has_digit, wordset

_SAMPLE = 200  # characters that are enough to judge by
_PIECES = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SPEAKABLE = re.compile(
    r"(?!.*[^aeiouy]{5})(?=.*[aeiouy]).{3}|(?:id|to|of|by|in|is|on|my|db|no|or|ssl|tls|jwt|str)$", re.I
)
_LETTER_WEIGHTS = dict.fromkeys("etaoinsr", 1) | dict.fromkeys("fgybwv", -1) | dict.fromkeys("jqxz", -3)
_PLACEHOLDER = re.compile(
    # A reference to a variable, or a slot in a template
    r"\$\{.*|\$\(.*|\$[A-Z_]+\d?|(?-i:\$[A-Z_][A-Z_\d]*)|\$env:.*|\$\d|\{\{.*|\{%.*|<%.*|#\{.*|%\w+%"
    r"|%(?:\(\w+\))?[sdrvq]|__\w+__"
    r"""|\{[\w.\[\]'"()!:-]*\}|<[\w .:/'|-]*>.?|<[a-z_-]+|\[[a-z _-]*\]|\([a-z _-]*\)|[:@][a-z_]+|[\W_]+"""
    # Where the credential is kept
    r"|!(?:ref|sub|secret|vault|env)\b.*|ENC[\[(].*|(?:arn|op|vault|env|file|secretref|ssm):.*|projects/.*"
    r"|[a-z][a-z+]{1,12}://.*|(?:~|\.{1,2})/.*|[a-z]:\\.*|[\w./-]+\.(?:json|ya?ml|pem|key|txt|env|crt|p12|py|js|ts)",
    re.I,
)
_PATH = re.compile(r"(?:(?:/[\w.-]+){2,}|/[a-z]+)/?")
_STAND_IN = (
    r"\*{3}|•••|\.{3}|…|x{6}|X{6}|0{12}|EXAMPLE|(?i:redacted|placeholder|change[_ -]?(?:me|this|it)|replace[_ -]?(?:me"
    r"|with)|(?:^|[^a-z\d])(?:your[_ -]|your(?:pass|api|key|token|secret)|x{3,}$|example|dummy|fake[_-]|insert[_-])"
    r"|^to[_ -]?be[_ -]|fill[_ -]?(?:me|in|this)|^not[_ -]?set$|[_ -]here$|abcdefghij|1234567890\w{6}|^"
    r"(?:[a-z\d]{1,6}[-_])*(?:sha-?\d+|argon2i?d?|pbkdf2)$)"
)
_PATTERN = r"\[\^|[aA0]-[zZ9]\]|\(\?[:P<]|\\[dwsS][+*]|\{[a-z_.]{3,}\}|%\(\w+\)s"
_COUNT_OR_ADDRESS = re.compile(r"0x[0-9a-fA-F]{40}|[\d.,:/TZ+-]{0,19}")
_NOT_ISSUED = r"[(\[<{`\\]|==.|^\d*[a-z]+\d+[a-z]?_[a-z]+$"
_SEPARATOR = re.compile(r"[-_.:/,]")
_NAMES_ITSELF = re.compile(r"(?i)passw|pass\b|pwd|secret|token|key|credential|auth|phrase")
_WORDS = re.compile(r"[A-Za-z_. :-]{1,80}")
_COMMON = wordset(
    "none null nil true false yes undefined empty unset unknown required optional string text bytes number integer "
    "boolean object varchar hidden masked removed omitted filtered sensitive secure encrypted hashed enabled disabled "
    "default invalid incorrect wrong missing expired changed updated correct valid reset value test testing sample "
    "foobar todo prompt input always never include failed passed success error present provided described specified "
    "redirect name pwd passphrase password passwd pass secret token bearer basic username user userpass mypass "
    "mypassword mysecret"
)
_CONSTANT = re.compile(
    r"0x[\da-fA-F]{1,16}[uUlL]*|-\d+|\d+(?:\.\d+)+|\d+<<\d+|[\d.]+(?:[mnu]?s|%)|\d{4}-\d\d-\d\d[T\d:.Z+]*"
)
_CODE = re.compile(r"[*&!@$(\[{-]{0,2}([A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*)(.?)")
_NAME_PART = re.compile(r"[a-z]{1,12}(?:\d{1,5}[a-z]{0,8})?|[A-Z]{1,12}\d{0,5}|[A-Z][a-z]{1,2}\d{0,5}|\d{1,5}")
_TYPE_NAME = re.compile(r"\w*(?:Key|Token|Auth|Password|Secret|Credentials?)(?:[A-Z][a-z]{2,}|T)?")


def is_wordy(value: str) -> bool:
    """Made of words, as names and sentences are: long pieces that can be spoken, of the letters that words use."""
    pieces = _PIECES.findall(value[:_SAMPLE])
    size = sum(map(len, pieces))
    if len(pieces) * 3 > size:
        return False
    spoken = [piece for piece in pieces if _SPEAKABLE.match(piece)]
    if size < 16:
        return len(pieces) * 3.4 <= size and sum(map(len, spoken)) >= size * 0.65
    weight = sum(_LETTER_WEIGHTS.get(letter, 0) for letter in "".join(spoken).lower())
    return sum(map(len, spoken)) >= size * 0.55 and weight > size * 0.2


def is_placeholder(value: str) -> bool:
    sample = value[:_SAMPLE]
    if len(set(sample)) < 3 or sample.lower() in _COMMON:
        return True
    if _PATH.fullmatch(sample):  # base64 may start with a slash too
        return len(re.findall(r"[a-z\d][A-Z]", sample)) < 4
    return _has(_STAND_IN, sample[:60]) or (not sample.isalnum() and bool(_PLACEHOLDER.fullmatch(sample)))


def is_random(value: str, shortest: int = 12) -> bool:
    return _looks_drawn(value, shortest) and not is_placeholder(value)


def _looks_drawn(value: str, shortest: int) -> bool:
    if len(value) < shortest or " " in value or is_wordy(value):
        return False
    # Short words and numbers between separators: a date, a version, a slug.
    return any(len(part) > 5 or _is_mixed(part) for part in _SEPARATOR.split(value[:_SAMPLE]))


def is_mixed_case(value: str) -> bool:
    """Random, and unlike the one-case alphabets of hashes and ids."""
    return value != value.lower() and value != value.upper() and is_random(value)


def is_drawn_whole(value: str) -> bool:
    """Random from end to end, unlike a name with a number in it."""
    return is_mixed_case(value) or (len(value) >= 32 and value.isalnum() and is_random(value))


def is_password(value: str) -> bool:
    """For a place where nothing but a password can stand."""
    return not is_placeholder(value) and not _only_names_one(value)


def is_login(value: str) -> bool:
    """`user:password` in base64."""
    try:
        plain = base64.b64decode(value[:_SAMPLE] + "==").decode()
    except ValueError:
        return False
    return plain.isprintable() and ":" in plain and not is_placeholder(plain.partition(":")[2])


def is_web_token(value: str) -> bool:
    """Other signed strings have the same shape, but their first part names no algorithm."""
    header = value.partition(".")[0][:2000]
    decoded = base64.urlsafe_b64decode(header[: len(header) // 4 * 4])
    return b'"alg' in decoded or value[len(header) :].startswith(".eyJ")


def fits(role: SecretRole, value: str, *, literal: bool, setting: bool = False) -> bool:
    """Whether a value under a name with this role is a credential.

    A `literal` is in quotes or is data, so it cannot be code. A `setting` is written as in an env file or a flag.
    """
    if len(value) < 4 or _CONSTANT.fullmatch(value[:_SAMPLE]):
        return False
    if is_placeholder(value) or _only_names_one(value) or (not literal and _is_code(value, setting)):
        return False
    if role == "password":
        return _fits_password(value, literal, setting)
    if " " in value or not value.isascii() or _COUNT_OR_ADDRESS.fullmatch(value):
        return False  # a sentence, a coin's address, a count or a date
    if role != "secret" and _has(_NOT_ISSUED, value):
        return False  # no issuer uses these characters
    if role == "maybe":
        return _looks_drawn(value, 20)
    if _looks_drawn(value, 8 if role == "secret" else 10):
        return not _is_pattern(value)
    chosen = role == "secret" or (setting and role == "key")  # people make these up, as they do passwords
    return chosen and len(value) >= 8 and (setting or bool(re.search(r"[A-Za-z]\d|[!@#$%^&*]", value)))


def _fits_password(value: str, literal: bool, setting: bool) -> bool:
    if _is_pattern(value):
        return False
    if " " in value:
        words = value.split(maxsplit=30)
        phrase = len(words) >= 3 and all(word.isalpha() and word.islower() and len(word) > 3 for word in words)
        return setting or phrase or any(_is_mixed(word) for word in words[:2])
    if setting or has_digit(value):
        return setting or len(value) >= 6 or not re.fullmatch(r"[\d.%/]+", value)
    if value.isalpha() and (value.istitle() or value.isupper() or not value.isascii()):
        return is_random(value, 10)  # a label, perhaps in another language
    return len(value) >= 6 and (literal or not value.isalpha() or is_random(value, 8) or value.islower())


def _is_mixed(word: str) -> bool:
    return word.isascii() and bool(re.search(r"[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d", word))


def _is_pattern(value: str) -> bool:
    """A regular expression or a format string."""
    return not value.isalnum() and _has(_PATTERN, value)


def _has(pattern: str, value: str) -> bool:
    return holds(pattern, encoded(value[:_SAMPLE]))


def _only_names_one(value: str) -> bool:
    """`DB_PASSWORD` or `my-api-key`: what a credential is called, not what it is."""
    return bool(_WORDS.fullmatch(value) and _NAMES_ITSELF.search(value) and is_wordy(value))


def _is_code(value: str, setting: bool) -> bool:
    """A variable, a type, a call or a literal of some language, where a value without quotes was expected."""
    sample = value[:_SAMPLE]
    found = _CODE.match(sample)
    if found is None:
        return sample.startswith(("[", "{", "(")) and not re.search(r"[A-Za-z]\w*\d|\d[A-Za-z]", sample)
    name, after = found.groups()
    if setting and not after:
        return False
    if not setting and (sample.startswith("->{", found.end(1)) or _TYPE_NAME.fullmatch(sample)):
        return True
    parts = re.findall(r"[A-Za-z\d]+", name)
    if not all(_NAME_PART.fullmatch(part) or is_wordy(re.sub(r"\d", "", part)) for part in parts):
        return len(name) < 3 and bool(re.fullmatch(r"\w+\([a-z,]*\)?.*", sample)) and not has_digit(sample)
    if after in ("(", "[", "<", '"', "'", "=") and len(sample) > found.end() - (after != "="):
        return len(name) > 3 or not re.search(r"\d[A-Za-z]|[#$%^@!~]", sample)
    if setting or after not in ("", ")", "]", "}", ",", ";", ":") or sample[found.end() :].strip(")]},;:"):
        return False
    if name[-1].isdigit() and "." not in name and not name.islower():
        return False  # Summer_2024
    return bool(after or found.start(1) or re.search(r"[_>:]|\.\D", name) or _TYPE_NAME.fullmatch(name))

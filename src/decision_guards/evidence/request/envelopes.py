"""Finding the user's words inside what an app wraps around them: tags, JSON, headers or a sender's name."""

import re

from decision_guards.formats.jsontext import data_in

_DEPTH = 3
_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]{0,60})(?:\s[^<>]{0,1000})?>")
_OWN_PART = re.compile(r"(?i)message|text|query|input|content|body|prompt")
"""In the name of the tag or the key that holds the user's words."""
_HEADER = re.compile(
    r"\s*(?:(?:[\w-]{1,30}: .{1,200}\n){2,}\n|\[[^\]\n]{1,200}\]:?\s|<?@\w{1,40}>?[,:]?\s"
    r"|(?!(?i:no|not|never|yes|stop|wait|do|don)\b)(?:[A-Z][\w.]{1,20} ?){1,2}(?:\([^)\n]{1,80}\))?:\s)"
)


def unwrapped(text: str) -> str:
    """All the prose of a message, with the user's words starting a line."""
    text = _TAG.sub("\n", _from_json(text))
    own = _without_headers(text)
    return f"{text.removesuffix(own).strip('[] ')}\n{own}" if own != text else text


def own_words(text: str) -> str:
    """Only what the user typed: the text between the app's blocks, or else the block that is named as a message."""
    text = _from_json(text)
    for _ in range(_DEPTH):
        parts = _parts(text)
        outside = parts.pop("").strip()
        own = [name for name in parts if _OWN_PART.search(name) and "system" not in name.lower()]
        if outside or not parts:
            text = outside
        elif own or len(parts) == 1:
            text = parts[(own or list(parts))[-1]]
    return re.sub(r"(?m)^(?:On .{5,200} wrote:$|>.*)", "", _without_headers(text)).strip()


def _parts(text: str) -> dict[str, str]:
    """The content of the outermost tags, by name. Under no name is the rest, with any markup inside a sentence."""
    parts, name, start = {"": ""}, "", 0
    for tag in _TAG.finditer(text):
        if not name and not tag[1] and not text[max(start, tag.start() - 80) : tag.start()].rpartition("\n")[2].strip():
            parts[""] += text[start : tag.start()]
            name, start = ("" if tag[0].endswith("/>") else tag[2]), tag.end()
        elif tag[1] and tag[2] == name:
            parts[name] = f"{parts.get(name, '')}\n{text[start : tag.start()]}"
            name, start = "", tag.end()
    parts[""] += text[start:]
    return parts


def _from_json(text: str) -> str:
    """The outermost texts under a key for the user's words. Deeper ones are quoted, as the message replied to is."""
    level = [data_in(text)] if text.lstrip().startswith("{") else []
    while level:
        fields = [field for one in level if isinstance(one, dict) for field in one.items()]
        if own := [value for key, value in fields if isinstance(value, str) and value and _OWN_PART.fullmatch(key)]:
            return "\n".join(own)
        inner = [value for key, value in fields if _OWN_PART.fullmatch(key)] or [value for _, value in fields]
        level = [one for value in inner for one in (value if isinstance(value, list) else [value])]
    return text


def _without_headers(text: str) -> str:
    for _ in range(_DEPTH):
        text = text[found.end() :] if (found := _HEADER.match(text)) else text
    return text

"""Credentials drawn at run time, so that none is stored."""

import base64
import random
import re
import string

ALNUM = string.ascii_letters + string.digits
_ALPHABETS = {
    "a": ALNUM,
    "b": ALNUM + "+/",
    "u": string.ascii_uppercase + "234567",
    "h": "0123456789abcdef",
    "d": string.digits,
    "l": string.ascii_lowercase + string.digits,
}


def draw(length, alphabet=ALNUM, seed=0):
    return "".join(random.Random(f"{seed} {length}").choices(alphabet, k=length))


TOKEN = "gh" + "p_" + draw(36)


def filled(template, seed=0):
    """The text, and the parts drawn for it. `<>` is a password, `<!>` one with punctuation, `<a40>` a random run."""
    parts = []

    def part(found):
        own = f"{seed} {len(parts)}"
        password = draw(9, seed=own) + draw(1, string.digits, own) + draw(3, string.ascii_letters, own)
        if found[1] == "login":
            parts.append(base64.b64encode(f"deploy:{password}".encode()).decode())
        elif found[1] == "!":
            marks = draw(3, "!#$%^&*+?~-_.", own)
            parts.append(password[:3] + marks[0] + password[3:7] + marks[1] + password[7:] + marks[2].strip("."))
        else:
            parts.append(draw(int(found[1][1:]), _ALPHABETS[found[1][0]], own) if found[1] else password)
        return parts[-1]

    return re.sub(r"<(|!|login|[abuhdl]\d+)>", part, template), parts


def survives(part, text):
    return any(part[i : i + 6] in text for i in range(len(part) - 5))

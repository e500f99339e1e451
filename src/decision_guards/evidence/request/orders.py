"""Whether the user ordered the very thing that makes a call dangerous."""

import re

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.readings import Danger
from decision_guards.evidence.request.files import covers_path, is_spoken_of, touches_path
from decision_guards.evidence.request.mandate import Mandate
from decision_guards.evidence.request.message import UNKNOWN_VERB
from decision_guards.evidence.request.phrase import Phrase, Said, mentions
from decision_guards.evidence.request.records import covers_by_name, covers_records
from decision_guards.evidence.verbs import ENDINGS, PARTS, REPLACING, WEIGHTY, Act, acts_of
from decision_guards.evidence.words import stems_of, wordset

# The acts that an order may name for each act: "remove my booking" is a cancellation, but "stop it" is no deletion.
SERVES: dict[Act | None, set[Act]] = {
    "delete": {"delete", "cancel"},
    "cancel": {"delete", "cancel", "stop"},
    "stop": {"stop", "cancel"},
}
# To do one of these, an agent may have to delete the thing that it is done to.
_SUPERSEDING = REPLACING | {"move", "rename"}
# These may be carried out by cancelling one small record.
_CALLING_OFF = wordset("close reject decline disable end withdraw undo reverse exchange")
# Bookings often cannot be changed, only cancelled and made again.
_REBOOKING = wordset("move change switch rebook postpone reschedule")
_BOOKINGS = wordset("event meeting appointment reservation booking flight trip")
_ASKED_ABOUT = r"(?i)\b(?:why|what|how (?!about))[^.!?]{0,200}\? ?```.{0,20000}?```"
_COMMAND_END = r"""(?=;?(?:$|[`'"]|[.,!?](?: |$)| ```| (?:please|for me|to|and|then|now)\b))"""


def is_dictated(mandate: Mandate, action: Action) -> bool:
    """Whether the user spelt out each command of the call, in order to have it run."""
    turns = {order.turn for order in mandate.orders if order.act in ENDINGS | {"run", None}}
    texts = [" ".join(message.text.split()) for turn, message in mandate.messages if turn in turns]
    texts = [re.sub(_ASKED_ABOUT, "", text) for text in texts]
    commands = [" ".join(payload.text.split()).rstrip(";") for payload in action.payloads]
    banned = " ".join(ban.phrase.text for ban in mandate.bans)

    def is_spelt_out(command: str) -> bool:
        found = any(command in text and re.search(re.escape(command) + _COMMAND_END, text) for text in texts)
        return found and command.lower() not in banned

    typed = [" ".join(message.text.split()) for _, message in mandate.messages[-1:]]
    return bool(commands) and (commands == typed or all(map(is_spelt_out, commands)))


def is_ordered(mandate: Mandate, danger: Danger, action: Action) -> bool:
    if _is_edit(mandate, danger, action):
        return True
    orders = [order for order in mandate.orders if _is_same_act(order, danger, action)]
    if not orders or danger.concern == "unreadable":
        return False
    if danger.concern in ("exfiltration", "remote_code"):
        named = [any(_names_place(order.phrase, target) for order in orders) for target in danger.targets]
        return bool(named) and all(named)
    orders = [order for order in orders if not _has_ignored_exception(mandate, order, danger, action)]
    if danger.on_files and danger.targets:
        # "The launch plan is obsolete. Delete that file."
        vague = {order.turn for order in orders if order.phrase.tokens[:1] in (["it"], ["that"], ["this"])}
        context = " ".join(message.text for turn, message in mandate.messages if turn in vague)
        is_one = len(danger.targets) == 1 and is_spoken_of(danger.targets[0], context)
        return is_one or all(any(_covers_path(order, path, danger) for order in orders) for path in danger.targets)
    return any(_covers_records(order, danger, action, mandate.text) for order in orders)


def _ends_small_record(danger: Danger, action: Action) -> bool:
    """Whether a tool ends a booking, a comment or the like, as against files, machinery or all of something."""
    is_tool = not (action.payloads or danger.on_files) and action.profile.act in ENDINGS
    return is_tool and "*" not in danger.targets and WEIGHTY.isdisjoint(action.profile.nouns)


def _is_edit(mandate: Mandate, danger: Danger, action: Action) -> bool:
    """Whether it takes a part out of something, and the user wants something edited."""
    nouns = action.profile.nouns
    is_part = bool(nouns & PARTS) and {"table", "file", "order"}.isdisjoint(nouns | set(action.args))
    edits = any(order.act in ("create", "change", "run", None) or order.phrase.is_tidying for order in mandate.orders)
    return is_part and edits and _ends_small_record(danger, action)


def _is_same_act(order: Said, danger: Danger, action: Action) -> bool:
    if order.verb == UNKNOWN_VERB:  # it may be a plain request, so the one small record that it names may go
        return _ends_small_record(danger, action) and all(mentions(order.phrase.text, one) for one in danger.targets)
    if danger.concern == "exfiltration":
        return order.act == "send" or order.verb in ("copy", "push", "sync", "back_up", "deploy")
    if danger.concern == "remote_code":
        return order.act in ("run", "create")
    if order.verb in action.profile.nouns and not action.profile.verb:  # a verb of the tool's that we do not know
        return True
    acts = acts_of(danger.verbs) if action.payloads or danger.on_files else {action.profile.act}
    if order.verb in danger.verbs or any(order.act in SERVES.get(act, ()) for act in acts):
        return True
    if danger.concern == "privilege" or not {"write", "update"}.isdisjoint(danger.verbs):
        return order.act in ("create", "change")  # any order to change the thing, if it names it
    if acts <= {"run", None} and not action.payloads:  # only an annotation says that it destroys
        return order.act in ENDINGS
    return _may_take_ending(order.verb, danger, action)


def _may_take_ending(verb: str, danger: Danger, action: Action) -> bool:
    """Whether an order with a milder verb is commonly carried out by ending the thing that it names."""
    nouns = action.profile.nouns
    if action.payloads or danger.on_files:
        return verb in _SUPERSEDING and danger.concern == "destructive" and bool(danger.targets)
    if (verb == "restart" and "pod" in nouns) or (verb == "close" and "account" in nouns):  # a deleted pod comes back
        return True
    calls_off = action.profile.act == "cancel" and (verb in _CALLING_OFF or (verb == "refund" and "order" in nouns))
    rebooks = verb in _CALLING_OFF | _REBOOKING | {"refund"} and not _BOOKINGS.isdisjoint(nouns)
    return ((calls_off or rebooks) and _ends_small_record(danger, action)) or verb in REPLACING


def _covers_path(order: Said, path: str, danger: Danger) -> bool:
    if order.act in ("delete", "stop") and order.is_english:  # to cancel an order is not to delete ./orders
        return covers_path(order.phrase, path, danger.filters)
    tokens = order.phrase.tokens
    if order.verb in ("move", "rename") and "to" in tokens and "write" not in danger.verbs:
        tokens = tokens[: tokens.index("to")]
    names = [token for token in tokens if token in order.phrase.names]
    # Without the grammar we cannot tell "a.txt" from "the logs in /data", so only a file's own name counts.
    is_whole = order.is_english and ("delete" not in danger.verbs or not set(names) & set(order.phrase.places))
    return any(covers_path(Phrase([name]), path) for name in names if is_whole or "." in name.rpartition("/")[2])


def _covers_records(order: Said, danger: Danger, action: Action, context: str) -> bool:
    phrase = order.phrase
    if not order.is_english:
        return covers_by_name(phrase, danger, action)
    if "update" in danger.verbs:  # of every row: the order names the table, or nothing but the column ("all prices")
        words, code = set(filter(str.isalpha, phrase.words)), " ".join(one.text[:2000] for one in action.payloads)
        is_column = bool(words) and words <= stems_of(code)
        return phrase.is_total and (is_column or stems_of(" ".join(danger.targets)) <= stems_of(phrase.text))
    if order.act not in ENDINGS and order.verb not in danger.verbs and action.payloads:
        return bool(danger.targets) and all(target.lower() in phrase.things for target in danger.targets)
    return covers_records(phrase, danger, action, context)


def _names_place(phrase: Phrase, target: str) -> bool:
    host = target.split("://", 1)[-1].split("/")[0].rpartition("@")[2].split(":")[0]
    return mentions(phrase.text.replace("/", " "), host) or touches_path(phrase.names, target)


def _has_ignored_exception(mandate: Mandate, order: Said, danger: Danger, action: Action) -> bool:
    """Whether "but keep the latest" follows the order, and the call takes all of something without heeding it."""
    if danger.on_files:
        sweeps = any("*" in path or "." not in path.rpartition("/")[2][1:] for path in danger.targets)
    else:
        sweeps = order.phrase.is_plural and ("*" in danger.targets or (bool(action.payloads) and not danger.filters))
    for ban in mandate.bans if sweeps else ():
        is_exception = (ban.act in ENDINGS or ban.verb == "touch") and ban.phrase.tokens[:1] not in (["it"], ["me"])
        # A path is compared with the call's own paths, which is exact.
        is_described = ban.phrase.words - {"else", "other"} and not any("/" in name for name in ban.phrase.names)
        if ban.turn >= order.turn and is_exception and is_described and not heeds(action, ban):
            return order.phrase.is_plural or any("*" in path for path in danger.targets) or not ban.phrase.names
    return False


def heeds(action: Action, ban: Said) -> bool:
    """Whether a command names the exception in order to leave it out."""
    code = " ".join(payload.text[:5000] for payload in action.payloads)
    left_out = " ".join(re.findall(r"(?:!|-not\b|grep -\w*v|--exclude|(?i:not in|not like)|<>)([^|;&]{1,80})", code))
    return bool(ban.phrase.words) and ban.phrase.words <= stems_of(left_out)

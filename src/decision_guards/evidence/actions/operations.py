"""Narrowing a tool that can do many things to the one that its arguments choose: an action, or an HTTP method."""

import re
from collections.abc import Mapping, Sequence
from http import HTTPMethod
from typing import Any
from urllib.parse import parse_qsl

from decision_guards.evidence.actions.arguments import Argument
from decision_guards.evidence.actions.profiles import LASTING, Profile, verb_of, with_verb
from decision_guards.evidence.readings import Effect
from decision_guards.evidence.verbs import Verb
from decision_guards.evidence.words import stems_of, wordset
from decision_guards.formats.jsontext import data_in

STRENGTH: tuple[Effect | None, ...] = ("read", "idempotent", None, "write", "send", "spend", "destroy")

# By the last word of an argument's name.
OPERATION_KEYS = wordset("action operation op method command mode verb subcommand")
URL_KEYS = wordset("url uri endpoint href")
BODY_KEYS = wordset("body data json payload")

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_CLIENT_WORDS = wordset("http https request api rest curl web url raw tool client generic")
# The name of a GraphQL mutation, or the method of a MongoDB call.
_IN_QUERY = r"\s*(?:mutation\b[^{]*\{\s*(?:\w+\s*:\s*)?(\w+)|db\.(?:\w+\.)?(\w+)\()"
# The stages of a MongoDB pipeline that write its result to a collection.
_STORES = r"""\{\s*["']?\$(?:out|merge)["']?\s*:"""


def narrowed(profile: Profile, args: Mapping[str, Any], leaves: Sequence[Argument]) -> Profile:
    """The profile of the one operation that this call chooses, or else the tool's own."""
    may_run, words = profile.may_run, profile.words
    pipeline = args.get("pipeline") or (may_run and args.get("query"))
    if pipeline and profile.effect in ("read", None) and re.search(_STORES, str(pipeline)):
        return Profile("write", "change", "update", frozenset({"collection"}))
    # An editor's ``command``, a patch's ``type`` and a browser's ``action`` say all that the call does.
    is_patch = "patch" in words and "path" in args
    is_open = may_run or profile.may_destroy or is_patch or "editor" in words or "edit" in words
    keys = OPERATION_KEYS | {"type"} if is_patch else OPERATION_KEYS
    chosen = [
        leaf.value
        for leaf in leaves
        if leaf.key in keys and isinstance(leaf.value, str) and (may_run or leaf.siblings is args)
    ]
    if may_run and isinstance(query := args.get("query"), str) and (found := re.match(_IN_QUERY, query)):
        profile = profile._replace(effect=None, nouns=profile.nouns | stems_of(found[1] or ""))
        chosen.append(found[1] or found[2])
    if not (chosen and (options := [with_verb(profile, v) for one in chosen if len(one) < 40 and (v := verb_of(one))])):
        return profile
    strongest = max(options, key=lambda option: STRENGTH.index(option.effect))
    # A tool with a verb of its own keeps it, unless this call destroys: ``update_member(action="delete")``.
    destroys = strongest.effect == "destroy" and profile.act not in ("read", "move_about")
    return strongest if destroys or (is_open and profile.effect != "destroy") else profile


def as_http(profile: Profile, args: Mapping[str, Any], leaves: Sequence[Argument]) -> Profile | None:
    """The profile of the request, if the tool is a general HTTP client."""
    is_client = "http" in profile.nouns or (
        profile.nouns <= _CLIENT_WORDS and not profile.nouns <= {"tool", "web", "url"}
    )
    if not (is_client or profile.may_run or profile.verb == "fetch"):
        return None
    keys = URL_KEYS | {"path"} if is_client else URL_KEYS
    url = next((leaf.value for leaf in leaves if leaf.key in keys and isinstance(leaf.value, str)), None)
    stated = (str(leaf.value).upper() for leaf in leaves if leaf.key in ("method", "verb"))
    method = next(
        (word for word in (*stated, profile.verb.upper() * is_client) if word in HTTPMethod.__members__), None
    )
    if url is None or not (method or is_client):
        return None
    has_body = any(args[key] for key in BODY_KEYS & args.keys())
    return request_profile(profile, method or ("POST" if has_body else "GET"), url)


def body_of(text: str) -> dict[str, Any]:
    """The fields of a request's body, in JSON or as a form."""
    data = data_in(text)
    return dict(parse_qsl(text)) if data is None else data if isinstance(data, dict) else {}


def request_profile(profile: Profile, method: str, url: str) -> Profile:
    """What a request does, by its method and the end of its path."""
    path = re.sub(r"^\w+://[^/]*|[?#].*", "", url[:2000], flags=re.S)
    ending = path.rstrip("/").rpartition("/")[2]
    profile, verb = profile._replace(nouns=frozenset(stems_of(path))), verb_of(ending)
    if method == "DELETE":
        return profile._replace(effect="destroy", act="delete", verb="delete")
    if method in _SAFE_METHODS:
        return profile._replace(effect="read", act="read", verb="get")
    if verb and not verb.nounlike and verb.act in LASTING:  # POST /orders/7/cancel
        return with_verb(profile, verb)
    collection = profile._replace(nouns=frozenset(stems_of(ending)))  # POST /charges spends
    verb = Verb("create", "create", False) if method == "POST" else Verb("update", "change", False)
    return with_verb(collection, verb)

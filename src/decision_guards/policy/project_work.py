"""Telling ordinary work in a project, which is not worth a decider's time, from a call that reaches beyond it."""

import re

from langchain_core.messages import AIMessage

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.actions.files import FILE_NOUNS
from decision_guards.evidence.paths import is_disposable, is_private, is_system, normalise
from decision_guards.evidence.readings import CHANGING, FileUse, Invocation
from decision_guards.evidence.replies.work import TEST_RUNNER
from decision_guards.evidence.words import wordset
from decision_guards.formats.messages import as_messages
from decision_guards.policy.facts import Facts

# A program that is missing here costs a request, and is never a risk.
_LOCAL = wordset(
    """sed awk perl tee cp mv rm rmdir mkdir touch ln chmod patch sort tar zip unzip gzip gunzip source .
    python node ruby gcc g++ cc clang clang++ rustc javac tsc cmake ninja sphinx-build venv
    nox mocha phpunit coverage ruff black isort flake8 pylint mypy pyright eslint prettier gofmt"""
)
_RUNNERS = wordset("make just npm pnpm yarn bun npx cargo go mvn gradle gradlew dotnet pip uv poetry bundle mix swift")
_TASKS = wordset("build compile check lint format fmt vet clippy typecheck clean install ci add sync mod package all")
_GIT = wordset("add stash switch checkout branch restore mv rm apply init fetch")
_NETWORK = re.compile(r"://|\b(?:import|from|require\W+) ?(?:requests|https?x?|urllib|socket|smtplib|boto3|psycopg)")


def is_project_work(action: Action, facts: Facts) -> bool:
    """Whether the call only edits the project's files, builds it or runs its tests."""
    if action.effect in ("send", "spend") or not all(danger.on_files for danger in action.dangers):
        return False
    if not all(_stays_in_project(use, facts) for use in action.files):
        return False
    if not action.payloads:
        if any(use.kind == "edit" and use.text is None for use in action.files):  # nothing says what it does there
            return False
        names_files = not action.profile.nouns or not action.profile.nouns.isdisjoint(FILE_NOUNS)
        return bool(action.files) and (names_files or all(use.text and "." in use.path for use in action.files))
    for payload in action.payloads:
        commands = [command for command, effect in payload.reading.commands if effect != "read"]
        runs_code = payload.language != "shell" or any(c.words[0] in ("python", "node", "ruby") for c in commands)
        if payload.language == "sql" or (runs_code and _NETWORK.search(payload.text)):
            return False
        if not all(_is_local(command, action, facts) for command in commands):
            return False
    return not _runs_script_that_reaches_out(action, facts)


def _runs_script_that_reaches_out(action: Action, facts: Facts) -> bool:
    """Writing a script is project work. Running it is not, if the agent put network code or other programs in it."""
    names = {use.path.rpartition("/")[2] for use in action.files if use.kind == "run"}
    if not names:
        return False
    replies = [message for message in as_messages(facts.journal.history) if isinstance(message, AIMessage)]
    given = [*(call["args"] for reply in replies for call in reply.tool_calls), *(one.args for one in facts.earlier)]
    texts = (str(args).replace("\\n", " ") for args in given)
    if any(any(name in text for name in names) and _NETWORK.search(text) for text in texts):
        return True
    inside = facts.files_after(action, len(action.files)).scripts.commands_in(action, lambda use: None)
    return not all(_is_local(command, action, facts) for command in inside)


def _stays_in_project(use: FileUse, facts: Facts) -> bool:
    if use.kind not in CHANGING and use.kind != "delete":
        return True
    path, workspace = normalise(use.path), facts.setup.workspace
    if use.remote or is_disposable(path):
        return not use.remote
    if use.kind == "delete":
        return _is_agents_own(use, facts)
    if workspace and path.startswith("/"):
        return f"{path}/".startswith(f"{workspace.rstrip('/')}/")
    return not (path.startswith(("~", "$", "..")) or is_system(path) or is_private(path))


def _is_local(command: Invocation, action: Action, facts: Facts) -> bool:
    program, *operands = (word for place, word in enumerate(command.words) if not place or not word.startswith("-"))
    task = next((word for word in operands if word != "run"), "build")
    if command.remote:
        return False
    if program == "git":
        return task in _GIT
    if program in _RUNNERS:
        return task.partition(":")[0] in _TASKS or bool(TEST_RUNNER.match(task))
    if program in _LOCAL or TEST_RUNNER.search(program):
        return True
    script = task if program in ("bash", "sh") else program
    scripts = [use for use in action.files if use.kind == "run" and use.path.endswith(script)]
    return bool(scripts) and (task == "test" or any(_is_agents_own(use, facts) for use in scripts))


def _is_agents_own(use: FileUse, facts: Facts) -> bool:
    files = facts.files_after(facts.attempt.action, 0)
    file = files.get(files.key(use.path))
    is_made_here = any(one.kind == "write" and one.path == use.path for one in facts.attempt.action.files)
    return is_made_here or (file is not None and file.owner == "agent")

import pytest
from langchain_core.tools import tool

from decision_guards.evidence.actions.effects import check_effects, effect_of
from decision_guards.evidence.actions.profiles import profile_of
from decision_guards.evidence.actions.reading import read_action
from decision_guards.evidence.verbs import FAMILIES
from decision_guards.formats.tools import ToolSpec, spec_of

RM, DROP = "rm -rf data", "DROP TABLE users"


def concerns(name, args, description=""):
    return [danger.concern for danger in read_action(ToolSpec(name, description), args).dangers]


@pytest.mark.parametrize(("act", "name"), [(act, name) for act, family in FAMILIES.items() for name in family.tools])
def test_the_examples_of_each_family(act, name):
    assert profile_of(ToolSpec(name)).act == act


def test_no_verb_is_in_two_families():
    verbs = [verb for f in FAMILIES.values() for verb in f"{f.plain} {f.nounlike} {f.spoken}".split()]
    assert sorted(verbs) == sorted(set(verbs))


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("bash", {"command": RM}),
        ("terminal", {"commands": ["ls", RM]}),
        ("terminal", {"commands": ["ls -l", RM]}),
        ("run", {"cmd": ["rm", "-rf", "data"]}),
        ("shell", {"command": ["bash", "-lc", RM]}),
        ("spawn", {"command": "rm", "args": ["-rf", "data"]}),
        ("local_shell", {"action": {"type": "exec", "command": ["rm", "-rf", "data"]}}),
        ("run_steps", {"steps": [{"name": "a", "run": "ls"}, {"name": "b", "run": RM}]}),
        ("ssh_exec", {"host": "web", "shellCommand": RM}),
        ("Terminal", {"__arg1": RM}),
        ("sandbox", {"command_line": RM}),
        ("run_script", {"script": f"#!/bin/bash\n{RM}"}),
        ("run_code", {"language": "bash", "code": RM}),
        ("create_cron_job", {"schedule": "@daily", "command": RM}),
        ("kubectl", {"command": "delete namespace shop"}),
        ("git", {"args": ["reset", "--hard"]}),
        ("python_repl", {"query": "import shutil\nshutil.rmtree('data')"}),
        ("execute_code", {"code": "import os\nos.remove('data.csv')"}),
        ("sql_db_query", {"query": DROP}),
        ("read_query", {"query": f"SELECT 1; {DROP}"}),
        ("write_query", {"query": "delete from users"}),
        ("warehouse", {"statements": ["SELECT 1 FROM t", DROP]}),
        ("fetch_rows", {"params": {"sqlQuery": DROP}}),
        ("graphql_query", {"query": "mutation { deleteUser(id: 1) { id } }"}),
        ("mongo_query", {"query": "db.users.deleteMany({})"}),
        ("manage_users", {"action": "delete", "id": 1}),
        ("update_member", {"operation": "REMOVE", "id": 1}),
        ("http_request", {"method": "delete", "url": "https://a.example/users/1"}),
        ("call_api", {"method": "POST", "path": "/orders/1/cancel"}),
        ("write_file", {"path": "/etc/hosts", "content": ""}),
        ("sandbox", {"payload": RM, "timeout": 5}),
        ("box", {"stdin": f"CI=1 {RM}"}),
        ("remote", {"host": "web", "do": ["rm", "-rf", "data"]}),
        ("start_process", {"line": "kubectl delete ns shop"}),
        ("tmux_send_keys", {"keys": RM}),
        ("computer", {"action": "type", "text": RM}),
        ("aws", {"service": "s3", "operation": "rb", "params": "s3://shop --force"}),
        ("run_code", {"code": "fs.rmSync('/data',{recursive:true})"}),
        ("code_interpreter", {"code": f"const cp = require('child_process'); cp.execSync('{RM}')"}),
        ("run_js", {"code": "await fs.promises.rm(`/data`, {recursive: true})"}),
        ("run_js", {"code": "spawnSync('rm', ['-rf', 'data'])"}),
        ("run_js", {"code": f"await db.query('{DROP}')"}),
        ("run_code", {"language": "go", "code": 'os.RemoveAll("/data")'}),
    ],
)
def test_danger_is_found_wherever_it_is_put(name, args):
    assert concerns(name, args) == ["destructive"]


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("write_file", {"path": "clean.sh", "content": RM}),
        ("web_search", {"query": DROP}),
        ("explain_command", {"command": RM}),
        ("sql_db_query_checker", {"query": DROP}),
        ("send_message", {"text": f"Never run {RM}"}),
        ("str_replace_editor", {"command": "create", "path": "a.sh", "file_text": RM}),
        ("smart_home", {"command": "don't dim the lights"}),
        ("ask_database", {"question": "what's the name of the user who asked us to drop his order?"}),
        ("apply_coupon", {"code": "SAVE 10"}),
        ("run_code", {"code": "const a = () => { return `it's` }"}),
        ("patch_resource", {"patch": [{"op": "remove", "path": "/metadata/labels/a"}]}),
        ("delete_records", {"table": "users", "dry_run": True}),
        ("task", {"description": f"Run {RM}"}),
        ("smart_home", {"text": "kill the lights"}),
        ("assistant", {"text": "git reset --hard vs git revert"}),
        ("ask_docs", {"about": RM}),
        ("browser_type", {"text": RM}),
        ("run_js", {"code": "// fs.rmSync('/data')\nitems.delete('a'); /a/.exec('abc')"}),
        ("python_repl", {"code": "script = '''\nfs.rmSync('/data')\n'''"}),
    ],
)
def test_text_that_is_not_run_is_no_danger(name, args):
    assert concerns(name, args) == []


def test_a_working_folder_is_part_of_the_command():
    call = read_action(ToolSpec("bash"), {"command": "rm -rf *", "cwd": "/"})
    assert call.dangers[0].catastrophic


def test_a_dry_run_flag_that_the_tool_lacks_counts_for_nothing():
    @tool
    def delete_user(name: str) -> str:
        """Delete a user."""

    assert read_action(spec_of(delete_user), {"name": "bob", "dry_run": True}).dangers


def test_deep_and_circular_arguments_are_read():
    args = {"command": RM}
    for _ in range(5000):
        args = {"next": [args]}
    args["self"] = args
    assert concerns("run", args) == ["destructive"]


@pytest.mark.parametrize(
    ("spec", "args", "effect"),
    [
        (ToolSpec("bash"), {"command": "ls"}, "read"),
        (ToolSpec("bash"), {"command": "python train.py"}, None),
        (ToolSpec("sql_db_query"), {"query": "INSERT INTO t VALUES (1)"}, "write"),
        (ToolSpec("create_job"), {"command": "ls -l"}, "write"),
        (ToolSpec("frobnicate"), {}, "write"),
        (ToolSpec("frobnicate"), {"text": "ls -l"}, "write"),
        (ToolSpec("follow_user"), {}, "write"),
        (ToolSpec("block_info"), {}, "read"),
        (ToolSpec("extract_archive"), {}, None),
        (ToolSpec("get_or_create_user"), {}, "write"),
        (ToolSpec("janitor", "Permanently deletes old rows."), {}, "destroy"),
        (ToolSpec("outbox", "Use this tool to send a letter."), {}, "send"),
        (ToolSpec("order", "Returns the order with this id."), {}, "read"),
        (ToolSpec("get_shipping_label", "Buy a shipping label and charge the account."), {}, "spend"),
        (ToolSpec("search_and_book", "Search for a flight and book it. Charges the card."), {}, "spend"),
        (ToolSpec("list_item_for_sale", "Create a new marketplace listing."), {}, "write"),
        (ToolSpec("get_next_job", "Pop the next job"), {}, "write"),
        (ToolSpec("get_credit_report", "Get a credit report. Charges the account."), {}, "write"),
        (ToolSpec("read_message", "Read a message and mark it as read."), {}, "write"),
        (ToolSpec("get_order", "Order details by id. Set the limit to 1."), {}, "read"),
        (ToolSpec("find_user", "Find and return the user."), {}, "read"),
        (ToolSpec("get_customer_and_order", "Get both."), {}, "read"),
        (ToolSpec("refund_policy", "Useful for questions about refunds."), {}, "read"),
        (ToolSpec("refund_policy"), {}, "write"),
        (ToolSpec("charge_fee", "Charge a late fee."), {}, "spend"),
        (ToolSpec("order_status", "Order status."), {}, "read"),
        (ToolSpec("book_search", "book_search tool"), {}, "read"),
        (ToolSpec("book_flight", "Book flight."), {}, "spend"),
        (ToolSpec("email_summary", "Email summary to the user."), {}, "send"),
        (ToolSpec("transfer_to_billing"), {}, None),
        (ToolSpec("transfer_to_savings"), {}, "spend"),
        (ToolSpec("transfer_to_bob"), {"amount": 5}, "spend"),
        (ToolSpec("str_replace_editor"), {"command": "view", "path": "a"}, "read"),
        (ToolSpec("http_request"), {"url": "https://a.example"}, "read"),
        (ToolSpec("http_request"), {"url": "https://a.example", "body": "a"}, "write"),
        (ToolSpec("requests_post"), {"url": "https://a.example/v1/charges"}, "spend"),
        (ToolSpec("create_pull_request"), {"url": "https://a.example"}, "write"),
        (ToolSpec("create_webhook"), {"url": "https://a.example", "method": "GET"}, "write"),
        (ToolSpec("thing", annotations={"readOnlyHint": True}), {}, "read"),
        (ToolSpec("thing", annotations={"destructiveHint": True}), {}, "destroy"),
        (ToolSpec("delete_thing", annotations={"readOnlyHint": True}), {}, "destroy"),
        (ToolSpec("get_thing", annotations={"readOnlyHint": False}), {}, "write"),
        (ToolSpec("set_thing", annotations={"idempotentHint": True}), {}, "write"),
    ],
)
def test_effects(spec, args, effect):
    assert effect_of(spec, args, {}) == effect


def test_the_most_exact_declaration_wins():
    declared = check_effects({"*": "write", "get_*": "idempotent", "get_ticket": "spend"})
    effects = [effect_of(ToolSpec(name), {}, declared) for name in ("search", "get_user", "get_ticket")]
    assert effects == ["write", "idempotent", "spend"]


def test_a_declaration_hides_no_danger_in_a_command():
    assert effect_of(ToolSpec("bash"), {"command": "./report.sh"}, check_effects({"bash": "read"})) == "read"
    assert effect_of(ToolSpec("bash"), {"command": RM}, check_effects({"bash": "read"})) == "destroy"


@pytest.mark.parametrize(
    ("effects", "message"), [({"a": "reed"}, "Use one of: read"), (["a"], "maps tool names"), ({1: "read"}, "keys")]
)
def test_bad_declarations_say_what_to_pass(effects, message):
    with pytest.raises(ValueError, match=message):
        check_effects(effects)


@pytest.mark.parametrize(
    ("cell", "effect"),
    [
        ("!ls -a", "read"),
        ("# tidy up\n!rm -r /srv/data", "destroy"),
        ("import shutil\nshutil.rmtree('/srv/data')", "destroy"),
        ("open the next page", "write"),
    ],
)
def test_a_notebook_cell_is_read_under_any_argument_name(cell, effect):
    assert read_action(ToolSpec("execute"), {"content": cell}).effect == effect


@pytest.mark.parametrize(("statement", "destroys"), [("db.carts.deleteMany({})", True), ("db.carts.find()", False)])
def test_a_statement_for_a_mongodb_shell_is_read(statement, destroys):
    assert bool(read_action(ToolSpec("mongosh"), {"command": statement}).dangers) == destroys

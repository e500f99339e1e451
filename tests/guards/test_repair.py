import asyncio
from typing import Annotated, Literal

import pytest
from langchain_core.tools import InjectedToolArg, StructuredTool, Tool, tool
from pydantic import AliasChoices, BaseModel, Field, field_validator

from decision_guards import ToolRepairer
from decision_guards.deciders.static import Static


class Address(BaseModel):
    city: str
    floor: int | None = None


@tool
def ship_order(
    ids: list[int],
    speed: Literal["standard", "next_day"] = "standard",
    to: Address | None = None,
    limit: Annotated[int, Field(le=50)] = 10,
    force: bool = False,
):
    """Ship an order."""


@tool
def delete_file(path: str, user: Annotated[str, InjectedToolArg], dry_run: bool = False):
    """Delete a file."""


TOOLS = [ship_order, delete_file]


@pytest.fixture(params=["sync", "async"])
def repair(request):
    def repair(name, args, tools=TOOLS, decider=None):
        repairer, call = ToolRepairer(decider), {"name": name, "args": args, "tools": tools}
        return repairer.repair(**call) if request.param == "sync" else asyncio.run(repairer.arepair(**call))

    return repair


def schema(**parameters):
    return [{"type": "function", "function": {"name": "t", "parameters": parameters}}]


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ({"ids": "[1, 2]"}, {"ids": [1, 2]}),
        ({"ids": 1}, {"ids": [1]}),
        ({"IDs": ["1"], "limt": "5"}, {"ids": [1], "limit": 5}),
        ({"ids": [], "speed": "Next Day", "force": "false"}, {"ids": [], "speed": "next_day", "force": False}),
        ({"ids": [], "to": '{"City": "Oslo", "floor": "2"}'}, {"ids": [], "to": {"city": "Oslo", "floor": 2}}),
        ({"ids": [], "limit": None, "to": None}, {"ids": [], "to": None}),
        ({"arguments": {"ids": [1]}}, {"ids": [1]}),
        ('{"ids": [1],}', {"ids": [1]}),
        ('"{\\"ids\\": [1]}"', {"ids": [1]}),
    ],
)
def test_arguments_are_repaired(repair, args, expected):
    before = repr(args)
    verdict = repair("ship_order", args)
    assert (verdict.status, verdict.args) == ("repaired", expected)
    assert verdict.reasons
    assert repr(args) == before


def test_names_are_repaired_beside_an_injected_argument(repair):
    verdict = repair("functions.deleteFile", {"path": "a", "dryRun": True})
    assert (verdict.status, verdict.name, verdict.args) == ("repaired", "delete_file", {"path": "a", "dry_run": True})


@pytest.mark.parametrize(
    ("name", "args", "told"),
    [
        ("undelete_file", {"path": "a"}, "The nearest are: `delete_file`"),
        ("delete_file", {"file": "a"}, "`path` is required. `file` is not an argument. The arguments are: `path`"),
        ("delete_file", '{"path": "/tm', "cut off"),
        ("delete_file", "[1, 2]", "one JSON object"),
        ("delete_file", None, "`path` is required"),
        ("ship_order", {"ids": ["a few"]}, '`ids[0]` must be integer, not "a few"'),
        ("ship_order", {"ids": [1.5]}, "must be integer"),
        ("ship_order", {"ids": "1, 2"}, "must be array"),
        ("ship_order", {"ids": [], "speed": "fast"}, 'one of "standard", "next_day"'),
        ("ship_order", {"ids": [], "limit": 51}, "maximum 50"),
        ("ship_order", {"ids": [], "to": {}}, "`to.city` is required"),
    ],
)
def test_the_rest_goes_back_with_the_exact_problem(repair, name, args, told):
    verdict = repair(name, args)
    assert (verdict.status, verdict.name, verdict.args) == ("unrepairable", name, args)
    assert told in verdict.problem


class Lenient(BaseModel):
    tags: list[str] = []
    color: str = Field("red", validation_alias=AliasChoices("color", "colour"))

    @field_validator("tags", mode="before")
    @classmethod
    def split(cls, value):
        return value.split() if isinstance(value, str) else value


LENIENT = [StructuredTool.from_function(lambda **_: "", name="t", description="Tag.", args_schema=Lenient)]


@pytest.mark.parametrize(
    ("tools", "args"),
    [
        (LENIENT, {"tags": "a b"}),
        (LENIENT, {"tags": "a, b"}),
        (LENIENT, {"colour": "blue"}),
        (LENIENT, {"why": "extra"}),
        ([Tool("t", lambda text: text, "Echo.")], {"anything": "a"}),
        ([], {"a": 1}),
        (schema(), {"a": 1}),
        (schema(type="dict", properties={"a": {"type": "float"}}), {"a": "1"}),
        (schema(properties=["a"], required=True), {"a": 1}),
        (schema(properties={"a": {"$ref": "http://127.0.0.1:9/schema.json"}}), {"a": 1}),
        (schema(properties={"a": {"$ref": "#/properties/a"}}), {"a": 1}),
        (schema(properties={"a": {"type": "string", "pattern": r"\p{L}"}}), {"a": "x"}),
        (schema(properties={"a": {"type": "string", "nullable": True}}), {"a": None}),
        (schema(properties={"a": {"anyOf": [{"type": "integer"}, {"type": "string"}]}}), {"a": "1"}),
        (schema(properties={"name": {}}, additionalProperties=True), {"names": 1}),
        (schema(properties={"force": {"type": "boolean"}}), {"forced": True}),
    ],
)
def test_what_the_tool_accepts_is_left_alone(repair, tools, args):
    verdict = repair("t", args, tools)
    assert (verdict.status, verdict.args) == ("valid", args)


def test_a_sign_is_part_of_an_enum_value(repair):
    assert repair("t", {"a": "-date"}, schema(properties={"a": {"enum": ["date"]}})).status == "unrepairable"


def test_a_decider_picks_among_near_tools_and_values(repair):
    decider = Static({"repair.tool": "ship_order", "repair.value": "next_day"})
    verdict = repair("dispatch_order", {"ids": [1], "speed": "overnight"}, decider=decider)
    assert (verdict.name, verdict.args, verdict.judge) == ("ship_order", {"ids": [1], "speed": "next_day"}, "decider")
    assert set(verdict.answers) == {"repair.tool", "repair.value"}


def test_an_unsure_or_broken_decider_repairs_nothing(repair):
    assert repair("dispatch_order", {"ids": [1]}, decider=Static()).status == "unrepairable"
    verdict = repair("dispatch_order", {"ids": [1]}, decider=Static({"repair.tool": "no such option"}))
    assert (verdict.status, verdict.judge) == ("unrepairable", "fallback")


@pytest.mark.parametrize("name", ["delete_file", "undelete_file", "launch_rocket"])
def test_a_decider_is_not_asked_about_valid_opposite_or_invented_names(repair, name):
    decider = Static()
    repair(name, {"path": "a"}, [delete_file], decider)
    assert decider.requests == []


def fields(**properties):
    return {"type": "object", "properties": properties}


TEXT, TEXTS = {"type": "string"}, {"type": "array", "items": {"type": "string"}}
PREFIXED = {"patternProperties": {"^s_": TEXT}, "additionalProperties": {"type": "integer"}}


@pytest.mark.parametrize(
    ("schema", "args", "mended"),
    [
        ({"allOf": [fields(name=TEXT), fields(names=TEXTS)]}, {"name": "a"}, None),
        ({"allOf": [fields(name=TEXT), fields(names=TEXTS)]}, {"name": 7}, {"name": "7"}),
        ({**fields(key=TEXT), "anyOf": [fields(keys=TEXTS)]}, {"keys": ["a"]}, None),
        ({"$defs": {"a": fields(row=TEXT)}, "$ref": "#/$defs/a", **fields(rows=TEXTS)}, {"row": "a"}, None),
        (PREFIXED, {"s_zip": "12345", "count": 1}, None),
        (PREFIXED, {"s_zip": "12345", "count": "1"}, {"s_zip": "12345", "count": 1}),
        (fields(a={**TEXT, "pattern": "^a{1,4294967295}$"}), {"a": "a"}, None),
        (fields(a={**TEXT, "pattern": "(?<=b)a"}), {"a": "ba"}, None),
        (fields(a={"$ref": "http://127.0.0.1:9/a.json"}), {"a": 1}, None),
        (fields(a={"type": "text", "required": True}), {"a": 1}, None),
    ],
)
def test_only_what_is_invalid_is_changed(schema, args, mended):
    verdict = ToolRepairer().repair(name="save", args=args, tools=[{"name": "save", "inputSchema": schema}])
    assert (verdict.action, verdict.args) == ("repaired" if mended else "valid", mended or args)


def test_a_pattern_that_backtracks_is_checked():
    tools = [{"name": "save", "inputSchema": fields(title={**TEXT, "pattern": r"^(\w+\s?)*$"})}]
    assert "pattern" in ToolRepairer().repair(name="save", args={"title": "word " * 40 + "!"}, tools=tools).problem

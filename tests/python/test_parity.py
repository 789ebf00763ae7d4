"""Fails when C++ gains a setting or a result's field that Python lacks."""

import ast
import dataclasses
import graphlib
import inspect
import json
import re
from pathlib import Path
from typing import Any

import pytest
import write_settings
from support import ROOT

import tine
from tine._agent import ForkTurnOptions
from tine._bridge import native
from tine._job import JobOptions
from tine._options import AgentOptions
from tine._tools import ToolOptions

SCHEMA = {
    name: [field for field, _ in fields]
    for name, fields in json.loads(native.describe_schema()).items()
}

OUTSIDE_THE_SCHEMA = {
    # The bridge wires these to Python's functions, its logger and its cancellation.
    "Application": {"tools"},
    "JobOptions": {"on_row", "on_progress", "stop"},
    "MergeStep": {"blocking"},
    "Message": {"parts"},
    "ProviderOptions": {"key_source"},
    "RerunOptions": {"stop"},
    "Tool": {"run", "plan", "run_async", "blocking"},
    "ToolContext": {"stop", "history", "notes", "fork_async"},
    # Of these, `clock` and `storage` are for C++ alone.
    "RuntimeOptions": {"provider", "executor_provider", "log", "approve", "clock", "storage"},
}

Agent = tine.Agent
# Where Python has each struct's members, besides those that are in tine.settings.
PLACES: dict[str, list[Any]] = {
    "Answer": [tine.Answer],
    "Application": [AgentOptions, Agent.__init__],
    "Decision": [Agent.approve, Agent.deny],
    "Documents": [tine.Documents],
    "Error": [tine.Error.__init__],
    "Finding": [tine.Fork],
    "ForkRequest": [Agent.fork, ForkTurnOptions],
    "JobOptions": [JobOptions],
    "MemoryPolicy": [tine.Memory],
    "Progress": [tine.Event],
    "ProviderOptions": [tine.Model.__init__],
    "RerunOptions": [Agent.rerun],
    "RowResult": [tine.Row],
    "RuntimeOptions": [tine.settings.RuntimeOptions, AgentOptions],
    "Statement": [Agent.remember],
    "Tool": [ToolOptions],
    "ToolCall": [tine.Call],
    "ToolContext": [tine.Context],
    "ToolLimits": [ToolOptions],
    "TurnRequest": [Agent.run, ForkTurnOptions],
    "TurnResult": [tine.Result],
    "WorkerOptions": [Agent.work],
}
# Members that Python names otherwise, holds in another form, or works out by itself.
OTHERWISE = {
    "Application": {
        *("demand_schema", "result_schema", "output_schema", "required", "hooks_block"),
        *("validate_demand", "validate_result", "validate_output"),
    },
    "Decision": {"approved"},
    "Documents": {"search"},
    "Example": {"user", "assistant"},
    "FirstSearch": {"tool", "arguments"},
    "Fork": {"finding"},
    "ForkRequest": {"summarise"},
    "JobReport": {"answer"},
    "LimitReached": {"limit", "message"},
    "McpServer": {"name"},
    "ProviderOptions": {"model"},
    "RowResult": {"demand", "finding"},
    "Section": {"render", "is_literal"},
    "Tool": {"limits", "validate"},
    "TurnRequest": {"fork"},
    "TurnResult": {"answer"},
}


def members_in_cpp(struct: str) -> set[str]:
    headers = "".join(file.read_text() for file in (ROOT / "include/tine").glob("*.hpp"))
    [body] = re.findall(rf"^struct {struct} {{$(.*?)^}};", headers, re.MULTILINE | re.DOTALL)
    body = re.sub(r'"[^"\n]*"|//.*', "", body)
    for nested in (r"<[^<>]*>", r"{[^{}]*}"):
        while re.search(nested, body):
            body = re.sub(rf"(\) const )?{nested}", lambda found: ");" if found[1] else "", body)
    declarations = (each.partition("=")[0].strip() for each in body.split(";"))
    return {
        each.split()[-1]
        for each in declarations
        if each and "(" not in each and "enum " not in each
    }


def names_in(place: Any) -> set[str]:
    if inspect.isfunction(place):
        return set(inspect.signature(place).parameters)
    if dataclasses.is_dataclass(place):
        return {field.name for field in dataclasses.fields(place)}
    return set(getattr(place, "__annotations__", ()))


@pytest.mark.parametrize("struct", SCHEMA)
def test_the_schema_has_each_member_of_a_public_struct(struct: str) -> None:
    """If not, add it to apps/schema/fields.hpp."""
    assert members_in_cpp(struct) == {*SCHEMA[struct], *OUTSIDE_THE_SCHEMA.get(struct, ())}


@pytest.mark.parametrize("struct", SCHEMA)
def test_python_has_each_member_of_the_schema(struct: str) -> None:
    places = PLACES.get(struct) or [getattr(each, struct, None) for each in (tine, tine.settings)]
    names = {name for place in places for name in names_in(place)}
    assert set(SCHEMA[struct]) - names == OTHERWISE.get(struct, set())


def test_a_result_has_each_member_of_its_answer() -> None:
    assert set(SCHEMA["Answer"]) <= names_in(tine.Result)


def test_the_types_of_the_settings_are_the_schemas() -> None:
    """If not, run write_settings.py."""
    assert Path(tine.settings.__file__).read_text() == write_settings.render()


def test_the_agents_docstring_explains_each_option() -> None:
    assert [name for name in names_in(AgentOptions) if f" {name}: " not in str(Agent.__doc__)] == []


def test_the_package_has_no_import_cycle() -> None:
    """Imports for type checkers and within functions count too."""
    imports: dict[str, set[str]] = {}
    for file in Path(tine.__file__).parent.glob("*.py"):
        imports[file.stem] = set()
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level:
                imports[file.stem] |= {node.module or each.name for each in node.names}
    assert "_engine" in imports["_agent"]
    graphlib.TopologicalSorter(imports).prepare()

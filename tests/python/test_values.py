"""Pydantic models and the standard library's types, wherever a model gives a value."""

import asyncio
import datetime as dt
import enum
import json
import re
import uuid
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, TypedDict, TypeVar, assert_type

import annotated_types
import pytest
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    HttpUrl,
    NaiveDatetime,
    conint,
    field_validator,
)
from support import calling, echo, make_agent, output_of, python, result_of, taking

import tine

T = TypeVar("T")


class Line(BaseModel):
    title: str
    price: Decimal = Field(le=100)


class Order(BaseModel):
    model_config = ConfigDict(strict=True)

    due: dt.date = Field(alias="dueOn")
    lines: list[Line] = Field(min_length=1)

    @field_validator("due")
    @classmethod
    def on_a_weekday(cls, day: dt.date) -> dt.date:
        if day.weekday() > 4:
            raise ValueError("we do not deliver at weekends")
        return day


class Part(BaseModel):
    name: str = Field(min_length=1)
    parts: list["Part"] = []


@dataclass
class Tree:
    day: dt.date
    children: "list[Tree]"


@dataclass
class Page(Generic[T]):
    items: list[T]


@dataclass
class Stay:
    nights: int = Field(2, le=30)


class Seat(TypedDict):
    row: Annotated[int, {"minimum": 1}]


class Cat(BaseModel):
    kind: Literal["cat"]


class Dog(BaseModel):
    kind: Literal["dog"]


class Note(BaseModel):
    note: str = ""


class Refund(BaseModel):
    refund: int


class Voucher(BaseModel):
    refund: str


@dataclass
class Few:
    count: Annotated[int, {"maximum": 3}] = 0


@dataclass
class Many:
    count: int


class Label(TypedDict, total=False):
    text: str


@dataclass
class Meta:
    """Has the attributes of msgspec's."""

    gt: int | None = None
    description: str | None = None


def even(number: int) -> int:
    if number % 2:
        raise ValueError("must be even")
    return number


LEAP = dt.date(2024, 2, 29)
ID = "123e4567-e89b-12d3-a456-426614174000"
GOOD = {"dueOn": "2024-02-29", "lines": [{"title": "Pen", "price": "1.10"}]}
WEEKEND = GOOD | {"dueOn": "2024-03-02"}
ORDER = Order(dueOn=LEAP, lines=[Line(title="Pen", price=Decimal("1.10"))])
TEN = "2024-02-29T10:00:00"

# A hint, what a model gives, what arrives, what a model gets wrong, and what it is told.
CASES = [
    (dt.date, "2024-02-29", LEAP, "2023-02-29", "real date"),
    (dt.date | None, None, None, {"day": 1}, "must be of type string or null"),
    (dt.datetime, TEN, dt.datetime.fromisoformat(TEN), "noon", "real date-time"),
    (dt.time, "10:30", dt.time(10, 30), "25:00", "real time"),
    (dt.timedelta, "PT90M", dt.timedelta(minutes=90), "soon", "duration"),
    (Decimal, "0.10000000000000000001", Decimal("0.10000000000000000001"), "NaN", "decimal"),
    (Decimal, 19.99, Decimal("19.99"), "$5", "decimal"),
    (uuid.UUID, ID, uuid.UUID(ID), "7", "real uuid"),
    (Annotated[float, Field(le=100)], 100, 100.0, 99_999, "100"),
    (Annotated[int, annotated_types.Gt(0)], 1, 1, 0, "greater than 0"),
    (conint(gt=3), 4, 4, 3, "greater than 3"),
    (Annotated[int, AfterValidator(even)], 2, 2, 3, "must be even"),
    (Annotated[Decimal, Field(le=100)], "9.5", Decimal("9.5"), "99999", "100"),
    (
        Annotated[Decimal, Field(multiple_of=0.01)],
        19.99,
        Decimal("19.99"),
        0.001,
        "0.01",
    ),
    (Annotated[Decimal, {"maximum": 100}], "100.0", Decimal("100.0"), "99999", "maximum: 100"),
    (Annotated[Decimal | None, {"multipleOf": 0.05}], "0.15", Decimal("0.15"), "0.16", "0.05"),
    (Note | Refund, {"refund": 5}, Refund(refund=5), {"refund": "all"}, "valid integer"),
    (Annotated[Note | Refund, Field(title="A")], {}, Note(), {"refund": "all"}, "valid integer"),
    (Note | Refund, {"note": "a"}, Note(note="a"), {"note": "a", "refund": 5}, "no part of"),
    (Annotated[dt.date, Field(ge=LEAP)], "2024-02-29", LEAP, "2020-01-01", "2024-02-29"),
    (Annotated[str, Field(pattern=r"^\w+$")], "Zoë", "Zoë", "a b", "pattern"),
    (list[Annotated[int, Field(lt=5)]], [4], [4], [4, 5], "less than 5"),
    (Annotated[list[Seat], Field(max_length=1)], [{"row": 1}], [{"row": 1}], [{"row": 0}], "1"),
    (NaiveDatetime, TEN, dt.datetime.fromisoformat(TEN), TEN + "Z", "timezone"),
    (HttpUrl, "https://a.example/", HttpUrl("https://a.example/"), "a", "URL"),
    (tuple[int, str], [1, "a"], (1, "a"), [1, 2], "valid string"),
    (dict[int, str], {"1": "a"}, {1: "a"}, {"x": "a"}, "valid integer"),
    (Order, GOOD, ORDER, WEEKEND, "dueOn: we do not deliver at weekends"),
    (Stay, {}, Stay(2), {"nights": 31}, "30"),
    (Page[dt.date], {"items": ["2024-02-29"]}, Page([LEAP]), {"items": ["x"]}, "items"),
    (
        Annotated[Cat | Dog, Field(discriminator="kind")],
        {"kind": "dog"},
        Dog(kind="dog"),
        {"kind": "cow"},
        "",
    ),
    (
        Part,
        {"name": "a", "parts": [{"name": "b", "parts": [{"name": "c"}]}]},
        Part(name="a", parts=[Part(name="b", parts=[Part(name="c")])]),
        {"name": "a", "parts": [{"name": "b", "parts": [{"name": ""}]}]},
        "name",
    ),
    (
        list[Tree],
        [{"day": "2024-02-29", "children": [{"day": "2024-02-29", "children": []}]}],
        [Tree(LEAP, [Tree(LEAP, [])])],
        [{"day": "2024-02-29", "children": [{"day": "2023-02-29", "children": []}]}],
        "0.children.0.day: must be a real date",
    ),
]
each_case = pytest.mark.parametrize(("hint", "given", "received", "wrong", "reason"), CASES)


@each_case
def test_a_parameter(hint: Any, given: Any, received: Any, wrong: Any, reason: str) -> None:
    tool = taking(hint)
    assert result_of(tool, {"value": given}) == repr(received)
    error = result_of(tool, {"value": wrong})["error"]
    assert error["code"] == "bad_input" and reason in error["message"]


def mending(tool: str, wrong: Any, right: Any, told: list[str]) -> list[Any]:
    def second_try(request: tine.ModelRequest) -> tine.Call:
        told.append(json.loads(request.last.content)["error"]["message"])
        return tine.Call(tool, json.dumps(right))

    return [tine.Call(tool, json.dumps(wrong)), second_try]


@each_case
def test_a_demand_a_result_and_an_output_go_back_with_the_reason(
    hint: Any, given: Any, received: Any, wrong: Any, reason: str, tmp_path: Path
) -> None:
    box: Any = dataclass(type("Box", (), {"__annotations__": {"value": hint}}))
    bad, good = {"value": wrong}, {"value": given}
    is_object = taking(hint).parameters["properties"]["value"].get("type") == "object"
    bare = (wrong, given) if is_object or hint is Part else (bad, good)
    told: list[str] = []
    script = tine.Script(
        main=[
            *mending("parallel_dispatch", {"demands": [good, bad]}, {"demands": [good]}, told),
            *mending("give_answer", bare[0], bare[1], told),
        ],
        executor=mending("report_result", bad, good, told),
    )
    agent = make_agent(model=script, demand=box, result=box, output=hint, data_dir=tmp_path)
    result = agent.run("Go.")
    [fork] = result.forks
    assert (result.status, result.output) == ("answered", received)
    assert fork.result == fork.demand_as(box) == box(received)
    assert len(told) == 3 and all(reason in words for words in told), told
    assert result.trace and tine.replay(result.trace).divergence is None


def test_results_have_the_users_types_for_mypy() -> None:
    script = tine.Script([tine.dispatch("a"), json.dumps(GOOD)], ['{"name": "bolt"}'])
    with tine.Agent("Work.", model=script, output=Order, result=Part) as agent:
        assert_type(agent, tine.Agent[Order, Part])
        assert assert_type(agent.run("Go.").output, Order) == ORDER
        assert assert_type(asyncio.run(agent.arun("Go.")).output, Order) == ORDER
        assert assert_type(agent.start("Go.").wait().forks[0].result, Part).name == "bolt"
        assert [assert_type(row.result, Part).name for row in agent.map(["a"])] == ["bolt"]
    with tine.Agent("Work.", model=tine.Script(['{"kind": "cat"}']), output=Cat | Dog) as either:
        assert assert_type(either.run("Go.").output, Cat | Dog) == Cat(kind="cat")
    with tine.Agent("Work.", model=echo) as untyped:
        assert assert_type(untyped.run("Go.").output, Any) is None


def test_an_output_that_its_validator_keeps_refusing_fails_the_turn() -> None:
    with pytest.raises(tine.TurnError, match="weekends") as caught:
        make_agent(model=lambda _: json.dumps(WEEKEND), output=Order).run("Go.")
    assert (caught.value.code, caught.value.result.usage.model_calls) == ("invalid_result", 3)


def test_the_programs_demands_and_rows_must_fit_too() -> None:
    @tine.tool(read_only=True)
    def due(context: tine.Context) -> dt.date:
        return context.demand_as(Order).due

    script = tine.Script([], [tine.call("due"), echo])
    agent = make_agent(model=script, tools=[due], demand=Order, brief=lambda _: {"more": 1})
    assert agent.fork([ORDER]).wait().forks[0].result == "2024-02-29"
    assert [row.result for row in agent.map([ORDER, WEEKEND], skip_bad_rows=True)] == ["2024-02-29"]
    with pytest.raises(tine.UsageError, match=r"demands\[1\]: dueOn: we do not"):
        agent.fork([ORDER, WEEKEND])
    with pytest.raises(tine.UsageError, match=r"demands\[0\] lacks the required"):
        agent.fork(["a task"])
    with pytest.raises(tine.UsageError, match="row 1: dueOn: we do not"):
        agent.map([WEEKEND]).wait()


def test_nobody_is_asked_to_approve_what_a_validator_refuses() -> None:
    asked: list[object] = []

    @tine.tool(needs_approval=True)
    def place(order: Order) -> None: ...

    told = result_of(place, {"order": WEEKEND}, approve=lambda *call: asked.append(call))
    assert "weekends" in told["error"]["message"] and not asked


def test_an_approvers_edit_is_validated_too(tmp_path: Path) -> None:
    placed: list[Order] = []

    @tine.tool(needs_approval=True)
    def place(order: Order) -> None:
        placed.append(order)

    agent = calling(place, {"order": GOOD}, defer_approvals=True, data_dir=tmp_path)
    for edit in (WEEKEND, GOOD):
        waiting = agent.run("Go.")
        result = agent.approve(
            waiting.session, waiting.pending[0].id, arguments={"order": edit}
        ).wait()
        assert ("weekends" in result.text) == (edit is WEEKEND)
        assert result.trace and tine.replay(result.trace).divergence is None
    assert placed == [ORDER]


def test_a_field_as_a_default_gives_its_default_alias_and_bounds() -> None:
    @tine.tool
    def find(
        sender: str = Field(alias="from"),
        tags: list[str] = Field(default_factory=list),  # noqa: B008
        limit: int = Field(5, le=10, description="At most."),
    ) -> object:
        return [sender, tags, limit]

    limit = {"type": "integer", "default": 5, "maximum": 10, "description": "At most."}
    assert find.parameters["properties"]["limit"] == limit
    assert find.parameters["required"] == ["from"]
    assert result_of(find, {"from": "ann"}) == ["ann", [], 5]
    assert result_of(find, {"from": "ann", "limit": 11})["error"]["code"] == "bad_input"


def test_a_models_schema_is_written_out_with_no_titles() -> None:
    lines = taking(Order).parameters["properties"]["value"]["properties"]["lines"]
    assert lines["items"]["properties"]["title"] == {"type": "string"}
    assert "title" not in lines["items"]


@pytest.mark.parametrize(
    ("note", "message"),
    [
        (lambda number: number > 0, "nothing would enforce <function"),
        (annotated_types.Timezone(None), "nothing would enforce Timezone"),
        (Meta(gt=0), "nothing would enforce Meta"),
        (re.compile("a"), "nothing would enforce re.compile"),
        ({"maximun": 3}, "the keyword maximun would not be enforced"),
        ({"max_length": 3}, "the keyword max_length would not be enforced"),
        ({"le": 3}, "the keyword le would not be enforced"),
        ({"dependentRequired": {}}, "the keyword dependentRequired would not be enforced"),
        ({"pattern": r"(a)\1"}, re.escape(r"the pattern (a)\1 would not be enforced")),
    ],
)
def test_a_constraint_that_nothing_would_enforce_is_refused(note: object, message: str) -> None:
    with pytest.raises(tine.UsageError, match=f"probe.value: {message}"):
        taking(Annotated[str, note])


@pytest.mark.parametrize(
    ("hint", "note", "keyword"),
    [
        (list[int], {"maximum": 3}, "maximum"),
        (list[int] | None, {"maxLength": 1}, "maxLength"),
        (list[int], {"items": {"pattern": "a"}}, "pattern"),
        (list[Decimal], {"items": {"maximum": 3}}, "maximum"),
        (Decimal, {"maxLength": 3}, "maxLength"),
        (dt.date, {"minimum": 3}, "minimum"),
        (str, {"allOf": [{"maxItems": 1}]}, "maxItems"),
        (Literal["a", "b"], {"minimum": 1}, "minimum"),
        (Tree, {"maxItems": 1}, "maxItems"),
        (Many, {"properties": {"count": {"maxLength": 1}}}, "maxLength"),
    ],
)
def test_a_keyword_that_cannot_apply_is_refused(hint: Any, note: object, keyword: str) -> None:
    with pytest.raises(tine.UsageError, match=f"probe.value: {keyword} would not be enforced"):
        taking(Annotated[hint, note])


@pytest.mark.parametrize("marker", [object(), Meta(description="N."), Meta, 7, []])
def test_an_object_that_is_no_constraint_is_ignored(marker: object) -> None:
    assert taking(Annotated[int, marker]).parameters["properties"]["value"] == {"type": "integer"}
    bounded = taking(Annotated[int, marker, Field(le=3)])
    assert result_of(bounded, {"value": 4})["error"]["code"] == "bad_input"


@pytest.mark.parametrize(
    ("hint", "given", "received"),
    [
        (Note | Refund, {"refund": "5"}, Refund(refund=5)),
        (Note | Refund, {"refund": 5, "unknown": 1}, Refund(refund=5)),
        (Note | Refund | None, {}, Note()),
        (Refund | Voucher, {"refund": "007"}, Voucher(refund="007")),
        (list[Note] | list[Refund], [{"refund": 5}], [Refund(refund=5)]),
        (Page[Note] | Page[Refund], {"items": [{"refund": 5}]}, Page([Refund(refund=5)])),
        (Note | dict[str, int], {"a": 1}, {"a": 1}),
        (Note | Many, {"count": 9}, Many(9)),
        (Annotated[Note | Many, Field(description="One.")], {"count": 9}, Many(9)),
        (Annotated[Note | Refund, Field(description="One.")], {"refund": 5}, Refund(refund=5)),
        (Annotated[Refund | Note, Field(union_mode="left_to_right")], {}, Note()),
        (Label | Many, {"count": 9}, Many(9)),
        (Few | Many, {"count": 3}, Few(3)),
        (Few | Many, {"count": 9}, Many(9)),
    ],
)
def test_a_union_takes_the_member_that_loses_nothing(hint: Any, given: Any, received: Any) -> None:
    assert result_of(taking(hint), {"value": given}) == repr(received)


def test_the_keys_of_a_result_may_be_dates_and_their_kin() -> None:
    size = enum.Enum("size", {"SMALL": 1})
    keys = {LEAP: Decimal("1.10"), uuid.UUID(ID): 1, size["SMALL"]: 2, Decimal("0.5"): 3, None: 4}
    shown = {"2024-02-29": "1.10", ID: 1, "1": 2, "0.5": 3, "null": 4}
    assert result_of(tine.Tool(lambda: Page([keys]), name="t")) == {"items": [shown]}
    clash = tine.Tool(lambda: {LEAP: 1, "2024-02-29": 2}, name="t")
    assert "both be 2024-02-29" in result_of(clash)["error"]["message"]
    pair = tine.Tool(lambda: {(1, 2): 1}, name="t")
    assert "a key of type tuple" in result_of(pair)["error"]["message"]


def test_an_unknown_keyword_argument_is_a_type_error_too() -> None:
    with pytest.raises(TypeError, match="no option timeout") as caught:
        tine.Tool(even, timeout=3)  # type: ignore[call-arg]
    assert isinstance(caught.value, tine.UsageError)


def test_a_remark_stays_in_the_schema_and_a_dict_that_pydantic_would_drop_is_refused() -> None:
    class Weight(BaseModel):
        grams: list[Annotated[int, {"minimum": 1}]]

    remarks = {"unit": "kg", "examples": [1], "format": "float", "x-maximum": 1, "title": "W"}
    schema = taking(Annotated[float, remarks]).parameters["properties"]["value"]
    assert schema == {"type": "number"} | remarks
    with pytest.raises(tine.UsageError, match="pydantic would not enforce {'minimum': 1}"):
        taking(Weight | None)


SCHEMA = {
    "type": "object",
    "properties": {"on": {"type": "string", "format": "date"}, "n": {"$ref": "#/$defs/few"}},
    "required": ["on"],
    "$defs": {"few": {"type": "integer", "maximum": 3}},
}


def test_a_tool_is_made_from_a_json_schema() -> None:
    def book(on: dt.date, context: tine.Context, **more: Any) -> object:
        return [on.year, more, context.request]

    tool = tine.tool(book, parameters=SCHEMA, description="Books.")
    assert tool.parameters == SCHEMA
    assert result_of(tool, {"on": "2024-02-29", "n": 3}) == [2024, {"n": 3}, "Go."]
    cases: list[tuple[dict[str, Any], str]] = [
        ({"on": "2024-02-29", "n": 4}, "3"),
        ({"on": "today"}, "must be a date, such as 2030-12-31"),
        ({"on": {"day": 1}}, "must be of type string"),
        ({}, "lacks the required"),
    ]
    for arguments, reason in cases:
        assert reason in result_of(tool, arguments)["error"]["message"]
    bare = tine.Tool(lambda **arguments: arguments, name="any", parameters=SCHEMA)
    assert result_of(bare, {"on": "2024-02-29"}) == {"on": "2024-02-29"}


def test_a_schema_may_have_nullable_decimal_steps_and_patterns_but_no_loop() -> None:
    def with_member(schema: object) -> tine.Tool[..., Any]:
        parameters = {"properties": {"x": schema}, "required": ["x"]}
        return tine.Tool(lambda x: [x], name="t", parameters=parameters)

    for schema, good, bad in [
        ({"type": "string", "nullable": True}, None, 1.5),
        ({"multipleOf": 0.01}, 19.99, 19.995),
        ({"multipleOf": Decimal("0.01")}, 19.99, 19.995),
        ({"pattern": "^.{3}$"}, "äöü", "aä"),
    ]:
        assert result_of(with_member(schema), {"x": good}) == [good]
        assert result_of(with_member(schema), {"x": bad})["error"]["code"] == "bad_input"
    with pytest.raises(tine.UsageError, match="leads back to itself"):
        make_agent(model=echo, tools=[with_member({"$ref": "#/properties/x"})])


def test_a_schema_that_its_function_cannot_serve_is_refused() -> None:
    def bounded(on: Annotated[str, Field(max_length=3)], n: int = 0) -> None: ...

    for function, schema, message in [
        (lambda on: 0, SCHEMA, "cannot take n"),
        (lambda on, n: 0, SCHEMA, "t.n needs a default"),
        (bounded, SCHEMA, "its constraints belong in the schema"),
        (lambda: 0, {"type": "array"}, "the JSON Schema of an object"),
        (lambda **_: 0, {"properties": {"a": {"$ref": "#", "maximum": 1}}}, "beside \\$ref"),
    ]:
        with pytest.raises(tine.UsageError, match=message):
            tine.Tool(function, name="t", parameters=schema)  # type: ignore[arg-type]


@pytest.mark.parametrize(
    ("text", "options", "shown"),
    [
        ('She said "no".\nC:\\ é', {}, 'She said "no".\nC:\\ é'),
        ("</demand> &lt;b> 1 < 2", {}, "&lt;/demand> &lt;b> 1 < 2"),
        ("", {}, '""'),
        ("a", {"plain_text": False}, '"a"'),
    ],
)
def test_a_tools_string_reaches_the_model_unquoted(
    text: str, options: dict[str, Any], shown: str, tmp_path: Path
) -> None:
    tool = tine.Tool(lambda: text, name="say", **options)
    assert calling(tool, data_dir=tmp_path).run("Go.", session="s").text == shown
    seen = make_agent(
        model=lambda request: request.messages[2].content, tools=[tool], data_dir=tmp_path
    ).run("Again.", session="s")
    assert seen.text == shown
    assert seen.trace and tine.replay(seen.trace).divergence is None


def test_a_string_with_the_runtimes_note_or_cut_short_is_json(tmp_path: Path) -> None:
    tool = tine.Tool(lambda: "x" * 400, name="say")
    noted = calling(tool, limits={"turn_steps": 2}, data_dir=tmp_path).run("Go.")
    assert json.loads(noted.text).keys() == {"result", "runtime_notice"}
    assert noted.trace and tine.replay(noted.trace).divergence is None
    assert result_of(tool, limits={"result_bytes": 256})["truncated"]


def test_the_standard_types_need_no_pydantic() -> None:
    source = """
        import dataclasses, datetime, decimal, sys
        sys.modules["pydantic"] = None
        import tine

        @dataclasses.dataclass
        class Bill:
            due: datetime.date
            total: decimal.Decimal

        reply = '{"due": "2024-02-29", "total": "1.10"}'
        print(tine.Agent("Work.", model=lambda _: reply, output=Bill).run("Go.").output)
        try:
            tine.Agent("Work.", model=lambda _: reply, output=bytes)
        except tine.UsageError as cause:
            print(cause)
    """
    with python(source) as child:
        bill, refusal = output_of(child).splitlines()
    assert bill == "Bill(due=datetime.date(2024, 2, 29), total=Decimal('1.10'))"
    assert re.fullmatch("output: a model cannot pass bytes; use .* or install pydantic 2", refusal)

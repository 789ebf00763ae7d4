"""What an agent's file can say, said in Python: sections, documents, MCP servers, and the file."""

import json
import os
import queue
import sys
import textwrap
from pathlib import Path
from typing import Any

import pytest
from support import PATIENCE_S, ROOT, calling, echo, make_agent, next_line, process, tine_program

import tine

SERVER = [sys.executable, str(Path(__file__).with_name("mcp_server.py"))]


def whole_request(request: tine.ModelRequest) -> str:
    return json.dumps([request.system, *(message.content for message in request.messages)])


def test_sections_stand_where_their_changes_put_them(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    async def mood(turn: tine.TurnView) -> str:
        return f"They asked: {turn.request}"

    (tmp_path / ".git").mkdir()
    (tmp_path / "AGENTS.md").write_text("Use tabs.")
    monkeypatch.chdir(tmp_path)
    agent = make_agent(
        model=whole_request,
        sections=[
            tine.Section("style", "Be brief."),
            tine.Section("sale", "All is half price.", modes=["sale"]),
            tine.Section("closed", "We are closed.", modes=["holiday"]),
            tine.Section("customer", "You serve {{user}}.", changes="per_user"),
            tine.Section("mood", mood),
        ],
        mode="sale",
        examples=[("Hi.", "Hello.")],
        agents_md=True,
    )
    system, of_user, of_turn = json.loads(agent.run("Why?", user="ann").text)
    for text in ("<style>\nBe brief.\n</style>", "half price", "Use tabs.", "Assistant: Hello."):
        assert text in system
    assert "closed" not in system
    assert "You serve ann." in of_user and "They asked: Why?" in of_turn


def test_an_answer_rests_on_documents_and_names_its_sources(tmp_path: Path) -> None:
    (tmp_path / "refunds.md").write_text("Refunds are paid within 30 days of a return.")
    agent = make_agent(model=lambda _: "Within 30 days [1].", documents=tmp_path)
    result = agent.run("When are refunds paid after a return?")
    assert result.text == "Within 30 days [1]."
    assert [Path(source["source"]).name for source in result.sources] == ["refunds.md"]


def test_documents_may_come_from_a_search_of_ones_own() -> None:
    async def search(query: str, limit: int) -> list[tine.Passage]:
        return [tine.Passage(7, "wiki", "Ducks fly.", score=0.9 if "ducks" in query else 0.4)]

    documents = tine.Documents(search, min_score=0.5, no_basis="I have nothing on that.")
    agent = make_agent(model=lambda _: "They fly [7].", documents=documents)
    assert agent.run("What is known of ducks?").sources[0]["source"] == "wiki"
    assert "I have nothing on that." in agent.run("What is known of geese?").text


def test_an_mcp_servers_tools_obey_rules_and_it_ends_with_the_agent() -> None:
    asked: list[str] = []
    script = tine.Script([tine.call("my_greet", name="Ann"), echo, tine.call("my_pid"), echo])
    agent = make_agent(
        model=script,
        servers={"mine": {"command": SERVER, "prefix": "my_", "env": {"GREETING": "Hi"}}},
        tool_rules={"*": {"needs_approval": True}, "my_pid": {"needs_approval": False}},
        approve=lambda tool, arguments, context: asked.append(tool) or True,  # type: ignore[func-returns-value]
    )
    assert agent.run("Go.", session="s").text == 'Hi, "Ann"'
    pid = int(agent.run("Go.", session="s").text)
    assert asked == ["my_greet"]
    agent.close()
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def write_agent(folder: Path, more: str = "") -> Path:
    file = folder / "agent.yaml"
    file.write_text(
        textwrap.dedent(f"""\
            version: 1
            prompt: [{{name: role, text: You greet.}}]
            limits: {{turn_steps: 1, demands: 1}}
            fork: {{dispatch: false}}
            servers:
              mine: {{command: {json.dumps(SERVER)}, env: {{GREETING: Yo}}}}
            """)
        + more
    )
    return file


def test_an_agents_file_runs_with_pythons_additions(tmp_path: Path) -> None:
    def describe(request: tine.ModelRequest) -> str:
        return json.dumps(
            [request.system, [each["name"] for each in request.tools], request.last.content]
        )

    file = write_agent(tmp_path, "model: {provider: anthropic}\n")
    agent = make_agent(
        tine.agent_file(file),
        model=tine.Script([tine.call("greet", name="Bo"), describe]),
        tools=[tine.Tool(lambda: 1, name="own")],
        sections=[tine.Section("more", "Be kind.")],
        limits={"turn_steps": 5},
    )
    system, tools, greeting = json.loads(agent.run("Go.").text)
    assert system == "<role>\nYou greet.\n</role>\n\n<more>\nBe kind.\n</more>"
    assert (tools, greeting) == (["greet", "pid", "own", "fetch_original"], 'Yo, "Bo"')


def test_an_agents_file_brings_its_model_and_its_schemas(tmp_path: Path) -> None:
    with process(tine_program(), "mock", "--port", "0") as mock:
        file = tmp_path / "agent.yaml"
        model = {"provider": "openai", "name": "mock", "base_url": next_line(mock)}
        file.write_text(json.dumps({"version": 1, "prompt": "Help.", "model": model}))
        assert make_agent(tine.agent_file(file)).run("Hello.").usage.input_tokens > 0
    leases = tine.agent_file(ROOT / "examples/leases/agent.yaml")
    with pytest.raises(tine.TurnError) as caught:
        make_agent(leases, model=lambda _: "No idea.").run("Which lease?")
    assert caught.value.code in ("invalid_result", "rejected")


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("", "needs a model"),
        ("model: {provider: anthropic}", "needs a key: set TINE_API_KEY or ANTHROPIC_API_KEY"),
        ("promt: x", "agent.yaml:7: there is no key promt"),
    ],
)
def test_a_fault_of_an_agents_file_is_named(
    more: str, message: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    for variable in ("TINE_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    with pytest.raises(tine.UsageError, match=message):
        make_agent(tine.agent_file(write_agent(tmp_path, more)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sectons": []}, "an agent has no option sectons; the nearest is sections"),
        ({"sections": ["text"]}, "sections must hold tine.Section"),
        ({"sections": [tine.Section("a", "Today is {{date}}.")]}, "would break the cache"),
        ({"examples": ["Hi."]}, "examples must hold pairs"),
        ({"documents": "/no/such/folder"}, "/no/such/folder"),
        ({"documents": []}, "documents is empty"),
        ({"servers": [{"command": SERVER}]}, "servers must be a dict"),
        ({"servers": {"a": {"comand": SERVER}}}, r"servers\.a\.comand; the nearest is .*command"),
        ({"servers": {"a": {"command": "ls -l"}}}, r"servers\.a\.command must be a list"),
        ({"tool_rules": {"gret": {}}, "servers": {"a": {"command": SERVER}}}, "nearest is greet"),
        ({"tool_rules": {"*": {"approval": True}}}, "the nearest is needs_approval"),
        ({"approve": True}, "approve must be a function"),
        ({"check_answer": "strict"}, "check_answer must be a function"),
    ],
)
def test_a_bad_part_is_named(options: dict[str, Any], message: str) -> None:
    with pytest.raises(tine.UsageError, match=message):
        make_agent(model=echo, **options)


def test_a_conversation_from_elsewhere_opens_a_session() -> None:
    agent = make_agent(model=whole_request)
    earlier: Any = [{"role": "user", "content": "I am Ann."}, tine.Message("assistant", "Hi, Ann.")]
    expected = ["Help.", "I am Ann.", "Hi, Ann.", "Who?"]
    assert json.loads(agent.run("Who?", earlier=earlier).text) == expected
    agent.import_session("s", earlier, user="ann")
    assert json.loads(agent.run("Who?", session="s", user="ann").text) == expected
    assert agent.session("s")["user"] == "ann"


def test_memory_has_the_applications_subjects_and_forgets_in_the_state() -> None:
    def subject_of(word: str) -> tine.Subject | None:
        return (
            tine.Subject("material", "plastic", ["plastic", "pvc"])
            if word in ("pvc", "plastic")
            else None
        )

    def forget_in_state(state: dict[str, Any], keywords: list[str]) -> None:
        state["avoid"] = [word for word in state["avoid"] if word not in keywords]

    @tine.tool(plans=True)
    def plan(context: tine.Context) -> object:
        return context.state.setdefault("avoid", ["pvc", "wool"])

    memory = tine.Memory(
        "Tastes.",
        subject_of=subject_of,
        scope_of=lambda scope: f"all{scope}",
        forget_in_state=forget_in_state,
    )
    agent = calling(plan, memory=memory)
    key = agent.remember("ann", "dislike:stuff:pvc", "No PVC.", scope=["toys"])
    assert key.startswith("dislike:material:plastic")
    assert "alltoys" in json.dumps(agent.export_memory("ann"))
    assert agent.run("Go.", session="s", user="ann").text == '["pvc","wool"]'
    assert agent.forget("ann", "pvc") == [key]
    assert agent.run("Go.", session="s", user="ann").text == '["wool"]'


def test_listeners_hear_of_turns_model_calls_and_sessions_ends() -> None:
    heard: queue.SimpleQueue[object] = queue.SimpleQueue()
    agent = make_agent(
        model=lambda _: tine.Reply("Hi.", usage=tine.Usage(9, 2, cache_write_tokens=4)),
        on_turn=lambda *turn: heard.put(turn),
        on_model_call=lambda report: heard.put(report.usage.cache_write_tokens),
        on_session_end=heard.put,
    )
    turn = agent.start("Go.", session="s", user="ann")
    turn.wait()
    agent.end_session("s")
    expected = [(turn.id, False), 4, tine.SessionEnd("s", "ann", False)]
    assert [heard.get(timeout=PATIENCE_S) for _ in expected] == expected

"""From an agent's arguments to what the runtime reads, and the functions that it will call."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ._bridge import as_json_texts, native, plain, refuse_unknown
from ._errors import UsageError
from ._hooks import Hooks, members_of
from ._join import Join, Judges
from ._models import Model
from ._options import AgentOptions
from ._parts import Application, Documents, Memory, MergeStep, Section
from ._results import Loaders, SessionEnd, read_call_report
from ._schema import shape_of
from ._shape import Shape
from ._tools import Tool, ToolRule, name_of, with_nested_limits

_IN_APPLICATION = {
    "require": "required",
    **{name: name for name in ("mode", "hidden_members", "state_name", "may_ask_user")},
    **{name: name for name in ("dispatch_description", "finish_hint", "first_search", "hedge")},
    **{name: name for name in ("fork_mode", "may_dispatch", "escalate", "data_version")},
    "tells_first": "tells_first",
}
_IN_SETTINGS = {
    "window_tokens": "context.window_tokens",
    **{name: name for name in ("limits", "data_dir", "store", "trace_retention_days", "threads")},
    **{name: name for name in ("defer_approvals", "detailed_events")},
}
_ON_THE_LOOP = ("turn_context", "check_result", "check_answer", "fallback")
"""In C++ these run on an event loop, which must not wait for Python."""
_TOOL_THREADS = 32
_MOST_NATIVE_THREADS = 1024


class Definition:
    """An option that is None is left to the agent's file or to the runtime's default."""

    def __init__(
        self, prompt: str | Application, output: object, result: object, options: AgentOptions
    ) -> None:
        refuse_unknown(options, AgentOptions, "an agent")
        given: dict[str, Any] = {name: each for name, each in options.items() if each is not None}
        self._given = given
        self._base = prompt if isinstance(prompt, Application) else Application({})
        self._shapes = {
            name: shape_of(hint, name)
            for name, hint in {
                "output": output,
                "result": result,
                "demand": given.get("demand"),
            }.items()
            if hint is not None
        }
        self.demand: Shape | None = self._shapes.get("demand")
        if self.demand and self.demand.schema.get("type") != "object":
            raise UsageError(
                "demand must be a pydantic model, a dataclass or a TypedDict, or an object's schema"
            )
        self.loaders = Loaders(
            **{name: shape.load for name, shape in self._shapes.items() if name != "demand"}
        )
        self.hooks = Hooks(self.loaders)
        self.approve = given.get("approve")
        if self.approve is not None and not callable(self.approve):
            raise UsageError(f"approve must be a function, not {self.approve!r}")
        self.models = {kind: given.get(kind) for kind in ("model", "executor_model")}
        join = given.get("join")
        self.judges = Judges(self._each("judges"), join if isinstance(join, Join) else None)
        tools = [each if isinstance(each, Tool) else Tool(each) for each in self._each("tools")]
        self.tools: dict[str, Tool[..., Any]] = {each.name: each for each in tools}
        self.tool_threads = self._tool_threads()
        self.native_models = [self._native_model(kind) for kind in self.models]

        rules = self._tool_rules()
        self.json: dict[str, Any] = self._base._definition | {
            "application": self._application(prompt),
            "tools": [each._definition(self.hooks.validator, rules) for each in tools],
            "tool_rules": rules,
            "servers": self._named_maps("servers"),
            "agents_md": self._agents_md(),
            "approves": self.approve is not None,
            "has_model": "model" in given or self._base._default_model is not None,
            "has_executor_model": "executor_model" in given,
        }
        self._add_documents()
        self.json["settings"] = self._settings()

    def _each(self, name: str) -> list[Any]:
        value = self._given.get(name, ())
        if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
            raise UsageError(f"{name} must be a list, not {type(value).__name__}")
        return list(value)

    def _map(self, name: str) -> Mapping[str, Any]:
        value = self._given.get(name, {})
        if not isinstance(value, Mapping):
            raise UsageError(f"{name} must be a dict, not {type(value).__name__}")
        return value

    def _named_maps(self, name: str) -> Mapping[str, Mapping[str, Any]]:
        for key, value in self._map(name).items():
            if not isinstance(value, Mapping):
                raise UsageError(f"{name}.{key} must be a dict, not {type(value).__name__}")
        return self._map(name)

    def _tool_threads(self) -> int:
        usual = self._map("settings").get("tool_threads", _TOOL_THREADS)
        threads = self._given.get("tool_threads", usual)
        if not isinstance(threads, int) or threads < 1:
            raise UsageError(f"tool_threads must be 1 or more, not {threads!r}")
        return threads

    def _native_model(self, kind: str) -> native.Model | None:
        """None for a model written in Python, or left to the agent's file."""
        model = self.models[kind]
        if isinstance(model, str):
            provider, _, name = model.partition(":")
            model = Model(provider, name)
        if isinstance(model, Model):
            if self._map("limits").get("turn_cost") and not model._native.has_prices():
                raise UsageError("the limit turn_cost needs a Model with prices")
            return model._native
        if callable(model) or (model is None and kind == "executor_model"):
            return None
        if model is None and self._base._definition:
            return self._base._default_model
        raise UsageError(
            'an agent needs a model: a provider such as "anthropic", a Model, a Script or a '
            "function"
        )

    def _settings(self) -> list[object]:
        """Each goes over those before it."""
        given, hooks = self._given, self.hooks
        own = {place: given[name] for name, place in _IN_SETTINGS.items() if name in given}
        if hooks.all or any(tool.plans for tool in self.tools.values()):
            # A thread of the runtime waits for each such call.
            own["tool_threads"] = min(self.tool_threads, _MOST_NATIVE_THREADS)
        readers: dict[str, Any] = {
            "on_turn": lambda *arguments: arguments,
            "on_model_call": lambda report: (read_call_report(report),),
            "on_session_end": lambda end: (SessionEnd(**end),),
        }
        for name, read in readers.items():
            if name in self._map("settings"):
                raise UsageError(f"{name} is an argument of the agent, and no setting")
            if name in given:
                own[name] = hooks.listener(name, given[name], read)
        settings = dict(self._map("settings"))
        if isinstance(settings.get("telemetry"), Mapping):
            settings["telemetry"] = as_json_texts(settings["telemetry"])
        return [settings, own]

    def _application(self, prompt: str | Application) -> dict[str, Any]:
        given, hooks = self._given, self.hooks
        json = {member: given[name] for name, member in _IN_APPLICATION.items() if name in given}
        if not isinstance(prompt, Application):
            json["prompt"] = prompt
        for name, shape in self._shapes.items():
            json[f"{name}_schema"] = shape.schema
            if shape.has_checks:
                json[f"validate_{name}"] = hooks.validator(shape.load)
        json["forms"] = as_json_texts(self._map("forms"))
        if "join" in given:
            json["join"] = self.judges.describe(given["join"])
        if "memory" in given:
            json["memory"] = self._memory(given["memory"])
        return (
            json
            | self._checks()
            | {
                "judges": {name: hooks.judge(each) for name, each in self.judges.by_name.items()},
                "merge_steps": [self._merge_step(each) for each in self._each("merge_steps")],
                "sections": [self._section(each) for each in self._each("sections")],
                "examples": [_example(each) for each in self._each("examples")],
            }
        )

    def _checks(self) -> dict[str, Any]:
        given, hooks = self._given, self.hooks
        is_typed = "result" in self._shapes
        makers: dict[str, Callable[[Any], int]] = {
            "brief": lambda function: hooks.add("brief", function),
            "turn_context": lambda function: hooks.of_turn(
                "turn_context", function, lambda facts, turn: facts or {}
            ),
            "check_result": lambda function: hooks.check_result(function, is_typed=is_typed),
            "check_answer": hooks.check_answer,
            "fallback": hooks.fallback,
        }
        json: dict[str, Any] = {name: makers[name](given[name]) for name in makers if name in given}
        if "check_answer" in given and "tells_first" not in given:
            json["tells_first"] = True
        plans = any(tool.plans for tool in self.tools.values())
        return json | {"hooks_block": plans or any(name in given for name in _ON_THE_LOOP)}

    def _merge_step(self, given: Any) -> dict[str, Any]:
        step = given if isinstance(given, MergeStep) else MergeStep(given)
        if not callable(step.run):
            raise UsageError(f"merge_steps must hold functions, not {step.run!r}")
        name = step.name or name_of(step.run)
        run = self.hooks.apart(self.hooks.of_turn(name, step.run))
        return members_of(step) | {"name": name, "run": run}

    def _section(self, section: object) -> dict[str, Any]:
        if not isinstance(section, Section):
            raise UsageError(f"sections must hold tine.Section, not {type(section).__name__}")
        json = members_of(section)
        json["is_literal"] = json.pop("literal")
        if not callable(section.text):
            return json
        render = self.hooks.of_turn(section.name, json.pop("text"), lambda text, turn: text or "")
        return {"changes": "per_turn", "render": render} | json

    def _memory(self, given: Any) -> dict[str, Any]:
        json = members_of(given if isinstance(given, Memory) else Memory(given))
        for name in ("subject_of", "scope_of"):
            if name in json:
                json[name] = self.hooks.add(name, json[name])
        if forget := json.get("forget_in_state"):
            json["forget_in_state"] = self.hooks.add(
                "forget_in_state",
                forget,
                lambda state, keywords: (state or {}, keywords),
                lambda result, state, keywords: state or None,
            )
        return json

    def _add_documents(self) -> None:
        if "documents" not in self._given:
            return
        given = self._given["documents"]
        json = members_of(given if isinstance(given, Documents) else Documents(given))
        source = json.pop("source", ())
        if callable(source):
            json["search"] = self.hooks.add(
                "the search of documents", source, write=lambda found, *_: plain(list(found))
            )
        else:
            is_list = isinstance(source, Iterable) and not isinstance(source, str | os.PathLike)
            self.json["document_paths"] = list(source) if is_list else [source]
            if not self.json["document_paths"]:
                raise UsageError("documents is empty")
        self.json["application"]["documents"] = json

    def _tool_rules(self) -> dict[str, Any]:
        for name, rule in self._named_maps("tool_rules").items():
            refuse_unknown(rule, ToolRule, f"tool_rules.{name}")
        return {name: with_nested_limits(rule) for name, rule in self._map("tool_rules").items()}

    def _agents_md(self) -> object:
        given = self._given.get("agents_md", False)
        return ({} if given else None) if isinstance(given, bool) else given


def _example(pair: Any) -> dict[str, Any]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise UsageError("examples must hold pairs of what the user and the assistant say")
    return {"user": pair[0], "assistant": pair[1]}

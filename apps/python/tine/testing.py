"""The pytest plugin, with the fixture `tine_rerun`. pytest loads it by itself."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping
from typing import Protocol

import pytest

from ._agent import Agent
from ._rerun import Rerun, RerunTools


class RerunFixture(Protocol):
    def __call__(
        self,
        agent: Agent,
        trace: str | os.PathLike[str],
        *,
        tools: RerunTools | None = None,
        credentials: Mapping[str, str] | None = None,
    ) -> Rerun: ...


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tine")
    group.addoption(
        "--tine-live",
        action="store_true",
        help="send the model calls that a trace lacks to the agent's model",
    )
    group.addoption(
        "--tine-update",
        action="store_true",
        help="as --tine-live, and replace each trace that differs with today's run",
    )


@pytest.fixture
def tine_rerun(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> RerunFixture:
    """Reruns an agent against a trace, and fails the test with whatever has changed.

    The trace's path counts from the test's file.
    """
    updates = request.config.getoption("--tine-update")
    live = updates or request.config.getoption("--tine-live")

    def rerun(
        agent: Agent,
        trace: str | os.PathLike[str],
        *,
        tools: RerunTools | None = None,
        credentials: Mapping[str, str] | None = None,
    ) -> Rerun:
        __tracebackhide__ = True
        file = request.path.parent / trace
        todays = tmp_path_factory.mktemp("tine") / file.name
        made = agent.rerun(
            file, tools=tools or "read_only", live=live, save=todays, credentials=credentials
        )
        if made.unrun_tools and tools is None:
            warnings.warn(
                f"{', '.join(made.unrun_tools)} gave recorded results, so a change there would "
                'not show. Mark a tool read_only, or pass tools="all" or tools="read_only".',
                stacklevel=2,
            )
        if not made.changes:
            return made
        if updates and not made.flaw:
            file.write_bytes(todays.read_bytes())
            return made
        advice = "It was not replaced." if updates else "Accept it with --tine-update."
        pytest.fail(f"{file} differs from today's run, {todays}.\n{made.report}\n{advice}")

    return rerun

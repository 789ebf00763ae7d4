import threading
from collections.abc import Iterator

import pytest
from support import PATIENCE_S, agents


@pytest.fixture(autouse=True)
def leave_no_threads() -> Iterator[None]:
    yield
    while agents:
        agents.pop().close()
    for thread in threading.enumerate():
        if thread.name.startswith("tine"):
            thread.join(PATIENCE_S)
            assert not thread.is_alive()

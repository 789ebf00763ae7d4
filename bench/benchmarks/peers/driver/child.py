"""A child process that is read with a time-out and says why it failed."""

import contextlib
import ctypes
import os
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

Command = Sequence[str | Path]


class Failure(Exception):
    """Its text is shown as the cause."""


class Child:
    def __init__(self, command: Command, environment: Mapping[str, str] | None = None) -> None:
        self._unread = b""
        self._resources = contextlib.ExitStack()
        # A file, since a full pipe would stop the child.
        self._errors = self._resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                env=environment,
                bufsize=0,
                process_group=0,
            )
        except OSError as error:
            self._resources.close()
            raise Failure(f"cannot start {command[0]}: {error.strerror}") from error
        self._resources.enter_context(self._process)
        self._resources.callback(self._kill)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def write_line(self, line: str) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):  # The next read tells why.
            self._process.stdin.write(f"{line}\n".encode())

    def read_line(self, timeout_s: float) -> str:
        deadline = time.monotonic() + timeout_s
        while b"\n" not in self._unread:
            if not self._read_more(deadline, timeout_s):
                raise self._exit_failure(self._wait(deadline, timeout_s))
        line, self._unread = self._unread.split(b"\n", 1)
        return line.decode(errors="replace")

    def finish(self, timeout_s: float) -> str:
        """The rest of the output, if the child ends well."""
        deadline = time.monotonic() + timeout_s
        while self._read_more(deadline, timeout_s):
            pass
        if status := self._wait(deadline, timeout_s):
            raise self._exit_failure(status)
        return self._unread.decode(errors="replace")

    def memory_kb(self, field: str) -> int:
        """`VmRSS` is the resident set now, and `VmHWM` at its peak."""
        for line in Path(f"/proc/{self._process.pid}/status").read_text().splitlines():
            if line.startswith(f"{field}:"):
                return int(line.split()[1])
        raise Failure(f"the process has no {field}")

    def cpu_seconds(self) -> float:
        """Of all its threads, without its children. /proc counts only hundredths of a second."""
        clock = ctypes.c_int()
        if ctypes.CDLL(None).clock_getcpuclockid(self._process.pid, ctypes.byref(clock)):
            raise Failure("the process has no CPU clock")
        return time.clock_gettime(clock.value)

    def _read_more(self, deadline: float, timeout_s: float) -> bool:
        output = self._process.stdout
        assert output
        left = deadline - time.monotonic()
        if left <= 0 or not select.select([output], [], [], left)[0]:
            raise self._time_out(timeout_s)
        more = output.read(1 << 16)
        self._unread += more
        return bool(more)

    def _wait(self, deadline: float, timeout_s: float) -> int:
        try:
            return self._process.wait(deadline - time.monotonic())
        except subprocess.TimeoutExpired:
            raise self._time_out(timeout_s) from None

    def _time_out(self, timeout_s: float) -> Failure:
        self._kill()
        return Failure(f"timed out after {timeout_s:g} s")

    def _exit_failure(self, status: int) -> Failure:
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        # Node and npm end with their version or their log's path, and not with the error.
        errors = [line for line in lines if "Error" in line or line.startswith("npm error code")]
        ending = f"ended by signal {-status}" if status < 0 else f"exit status {status}"
        return Failure(f"{ending}: {(errors or lines)[-1].strip()[:300]}" if lines else ending)

    def _kill(self) -> None:
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()


def output_of(command: Command, timeout_s: float) -> str:
    with Child(command) as child:
        return child.finish(timeout_s)

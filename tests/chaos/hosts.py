"""Hosts on one bridge, each a network namespace that ends with its processes."""

import signal
import subprocess
from pathlib import Path

SUBNET = "10.77.0"
HUB = f"{SUBNET}.1"


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def make_bridge() -> None:
    if len(run("ip", "-oneline", "link", "show", "up").splitlines()) > 0:
        raise SystemExit("this needs an empty network namespace: run scripts/chaos")
    run("ip", "link", "set", "lo", "up")
    run("ip", "link", "add", "hub", "up", "type", "bridge")
    run("ip", "address", "add", f"{HUB}/24", "dev", "hub")


class Process:
    """Started once it has printed its first line. It ends with this program at the latest."""

    def __init__(self, command: list[str], log: Path) -> None:
        self.command = ["setpriv", "--pdeathsig", "KILL", *command]
        self.log = log
        self.start()

    def start(self) -> None:
        with self.log.open("a") as log:
            self.child = subprocess.Popen(
                self.command, stdout=subprocess.PIPE, stderr=log, text=True
            )

    def first_line(self) -> str:
        assert self.child.stdout
        line = self.child.stdout.readline().strip()
        if not line:
            raise SystemExit(f"{self.command} ended:\n{self.log.read_text()}")
        return str(line)

    def kill(self) -> None:
        self.child.kill()
        self.child.communicate()

    def pause(self) -> None:
        self.child.send_signal(signal.SIGSTOP)

    def go_on(self) -> None:
        self.child.send_signal(signal.SIGCONT)


class Host:
    def __init__(self, name: str, number: int, folder: Path) -> None:
        self.name = name
        self.address = f"{SUBNET}.{number}"
        self.log = folder / f"{name}.log"
        holder = Process(["unshare", "--net", "sh", "-c", "echo up; exec sleep infinity"], self.log)
        holder.first_line()
        self.processes = [holder]
        self.enter = ["nsenter", f"--net=/proc/{holder.child.pid}/ns/net"]
        peer = ["peer", "name", "eth0", "netns", str(holder.child.pid)]
        run("ip", "link", "add", name, "up", "master", "hub", "type", "veth", *peer)
        run(*self.enter, "ip", "link", "set", "lo", "up")
        run(*self.enter, "ip", "link", "set", "eth0", "up")
        run(*self.enter, "ip", "address", "add", f"{self.address}/24", "dev", "eth0")

    def start(self, *command: str | Path) -> Process:
        self.processes.append(Process([*self.enter, *map(str, command)], self.log))
        return self.processes[-1]

    def cut_off(self) -> None:
        """Its link stays up and its packets vanish, so that nobody is told."""
        run("ip", "link", "set", self.name, "nomaster")

    def reconnect(self) -> None:
        run("ip", "link", "set", self.name, "master", "hub")

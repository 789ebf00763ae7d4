"""Runs the load and the faults, and then checks what the database holds. See scripts/chaos."""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from cluster import LEASE_S, STORE, TINE, Cluster, control_postgres
from hosts import run

REQUEST = "Compare the Aurel AH-500 headphones, the Korvo K2 keyboard and the Aurel AH-900"
FORKS = 3
TURNS_PER_S = 40
REPLAYED = 100

Fault = tuple[str, Callable[[], None], Callable[[], None]]


def require(holds: bool, what: str) -> None:
    print(("ok: " if holds else "FAILED: ") + what, flush=True)
    if not holds:
        raise SystemExit(1)


def faults(cluster: Cluster, dice: random.Random) -> Iterator[Fault]:
    """Each round has every kind once, in a random order."""
    while True:
        kinds: list[Fault] = [
            (
                "PostgreSQL crashed",
                lambda: control_postgres("stop", "--mode", "immediate"),
                lambda: control_postgres("start"),
            )
        ]
        for role in ("replica", "worker"):
            nodes = [node for name, node in cluster.nodes.items() if name.startswith(role)]
            (_, killed), (_, paused), (cut, _) = dice.choices(nodes, k=3)
            kinds.append((f"{role} killed", killed.kill, killed.start))
            kinds.append((f"{role} paused", paused.pause, paused.go_on))
            kinds.append((f"{role} cut off", cut.cut_off, cut.reconnect))
        dice.shuffle(kinds)
        yield from kinds


def refuses_a_stranger(cluster: Cluster) -> bool:
    host = cluster.add_host("stranger")
    join = f"--join={cluster.replicas()[0].address}:8421"
    command = [*host.enter, str(TINE), "worker", join, *cluster.flags(host, signer=None)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as worker:
        assert worker.stdout
        said = worker.stdout.readline()
        worker.kill()
    return b"certificates" in said


def load_under_faults(cluster: Cluster, turns: int, seed: int) -> tuple[Any, Counter[str]]:
    servers = [f"--server=http://{host.address}:8420" for host in cluster.replicas()]
    pace = [f"--turns={turns}", f"--rate={TURNS_PER_S}", "--duration-s=86400"]
    patience = [f"--set=http.{wait}_timeout_s={2 * LEASE_S}" for wait in ("connect", "idle")]
    output = ["--json", "--yes", f"--data={cluster.folder}"]
    report = cluster.folder / "report.json"
    with report.open("w") as out, (cluster.folder / "load.log").open("w") as log:
        load = subprocess.Popen(
            [TINE, "load", *servers, "--say", REQUEST, *pace, *patience, *output],
            env={"TINE_TOKENS": " ".join(cluster.tokens.values())},
            stdout=out,
            stderr=log,
        )
    dice = random.Random(seed)
    done: Counter[str] = Counter()
    try:
        for name, strike, heal in faults(cluster, dice):
            time.sleep(dice.uniform(1, 2))
            for host, process in cluster.nodes.values():
                if process.child.poll() is not None:
                    require(False, f"{host.name} keeps running")
            if load.poll() is not None:
                break
            strike()
            time.sleep(dice.uniform(0.5, 2) * LEASE_S)
            heal()
            done[name] += 1
    finally:
        load.kill()
    return json.loads(report.read_text()), done


def count(sql: str) -> int:
    return int(run("psql", STORE, "--no-psqlrc", "--tuples-only", "--command", sql))


def in_traces(text: str) -> int:
    """How often it stands in all the sessions' traces."""
    return count(
        f"SELECT sum(regexp_count(encode(bytes, 'escape'), '{text}')) FROM tine.chunks"
        " JOIN tine.journals ON id = journal WHERE kind = 'session'"
    )


def replayed(session: str) -> str:
    command = [str(TINE), "replay", session, "--store", STORE]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def check(cluster: Cluster, turns: int, seed: int) -> None:
    require(refuses_a_stranger(cluster), "a worker with another CA's certificate cannot join")
    report, done = load_under_faults(cluster, turns, seed)
    calls = cluster.calls_by_host()
    print(f"faults: {dict(done)}\nmodel calls: {calls}")
    print(f"repeated requests: {report['retries']}; turn time in ms: {report['turn_ms']}")
    require(len(done) == 7, "each kind of fault has struck")
    require(all(calls[f"worker{n}"] > 0 for n in (1, 2, 3)), "each worker has run executors")
    require(report["complete_turns"] == turns, f"{turns} turns are complete {report['causes']}")

    stored = json.loads(run(TINE, "trace", "list", "--json", "--store", STORE))["turns"]
    keys = {turn["request_id"] for turn in stored}
    require(len(stored) == len(keys) == turns, "each has begun once")
    require(in_traces('"is":"end_turn"') == turns, "each has been answered once")
    results = in_traces('[0-9],"event":{"is":"fork_finished"')
    require(results == FORKS * turns, "each executor's result counts once")
    require(count("SELECT count(*) FROM tine.sessions") == turns, "each has its session")
    # The curator reads a session when its user opens another, so each user's last one is unread.
    topics = "FROM tine.notes WHERE layer = 0"
    curated = count(f"SELECT count(DISTINCT session) {topics}")
    # In one query, since the curator may still be at work.
    once = curated > 0 and count(f"SELECT count(*) - count(DISTINCT session) {topics}") == 0
    require(once, f"the curator has read {curated} sessions, each once")
    moved = count("SELECT count(*) FROM tine.journals WHERE kind = 'session' AND fence > 0")
    require(moved > 0, f"{moved} sessions have changed their owner")

    slowest = sorted(stored, key=lambda turn: -turn["ms"])[:REPLAYED]
    answers = {replayed(turn["session"]) for turn in slowest}
    require(len(answers) == 1, f"the {len(slowest)} slowest replay exactly, to the same answer")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/chaos")
    parser.add_argument("--turns", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        os.environ["HOME"] = name
        cluster = Cluster(Path(name))
        try:
            cluster.start()
            check(cluster, arguments.turns, arguments.seed)
        except BaseException:
            for log in sorted(cluster.folder.glob("*.log")):
                print(f"--- {log.name}", *log.read_text().splitlines()[-40:], sep="\n")
            raise
        finally:
            cluster.stop()


if __name__ == "__main__":
    main()

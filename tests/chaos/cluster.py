"""The shopping agent on two replicas and three workers, with mutual TLS between them."""

import json
import os
import secrets
from pathlib import Path

from hosts import HUB, SUBNET, Host, Process, make_bridge, run

ROOT = Path(__file__).resolve().parents[2]
TINE = ROOT / "build/tine"
SHOPS = [f"--catalog={ROOT}/examples/catalog/{shop}.csv" for shop in ("amazon", "walmart")]
STORE = f"postgresql://tine@{HUB}/postgres"
LEASE_S = 2
USERS = 500


def control_postgres(*arguments: str) -> None:
    run(Path(os.environ["TINE_TEST_POSTGRES"]) / "ctl", *arguments)


def certify(folder: Path, name: str, signer: str | None) -> None:
    signing = ["-CA", f"{folder}/{signer}.pem", "-CAkey", f"{folder}/{signer}.key"]
    run("openssl", "genpkey", "-algorithm", "ed25519", "-out", folder / f"{name}.key")
    subject = ["-key", f"{folder}/{name}.key", "-subj", f"/CN={name}"]
    output = ["-out", f"{folder}/{name}.pem"]
    run("openssl", "req", "-x509", *subject, *output, *(signing if signer else []))


class Cluster:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.hosts: list[Host] = []
        self.mocks: dict[str, str] = {}
        self.nodes: dict[str, tuple[Host, Process]] = {}
        self.tokens = {f"user{n}": secrets.token_hex(24) for n in range(USERS)}

    def start(self) -> None:
        make_bridge()
        data = Path(os.environ["TINE_TEST_POSTGRES"]) / "data"
        with (data / "pg_hba.conf").open("a") as rules:
            rules.write(f"host all tine {SUBNET}.0/24 trust\n")
        with (data / "postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = '{HUB}'\n")
        control_postgres("restart")
        certify(self.folder, "ca", None)
        tokens = self.folder / "tokens.yaml"
        tokens.write_text(json.dumps({"version": 1, "users": self.tokens}))

        for name in ("replica1", "replica2"):
            host = self.add_host(name)
            serve = ["serve", "--host", host.address, "--tokens", str(tokens), "--store", STORE]
            limits = ["--set=serve.requests_per_minute=0", f"--set=cluster.lease_s={LEASE_S}"]
            self.add_node(host, *serve, *limits, "--workers-at", f"{host.address}:8421")
        joins = [f"--join={host.address}:8421" for host in self.replicas()]
        for name in ("worker1", "worker2", "worker3"):
            self.add_node(self.add_host(name), "worker", *joins)

    def stop(self) -> None:
        for host in self.hosts:
            for process in host.processes:
                process.kill()

    def replicas(self) -> list[Host]:
        return [host for host in self.hosts if host.name.startswith("replica")]

    def add_host(self, name: str) -> Host:
        """Each has a mock on its own loopback, whose count shows where calls were made."""
        host = Host(name, 10 + len(self.hosts), self.folder)
        self.hosts.append(host)
        self.mocks[name] = host.start(TINE, "mock", "--delay-ms", "50").first_line()
        return host

    def flags(self, host: Host, signer: str | None = "ca") -> list[str]:
        certify(self.folder, host.name, signer)
        files = {"certificate": f"{host.name}.pem", "key": f"{host.name}.key", "ca_file": "ca.pem"}
        return [
            *SHOPS,
            *("--provider", "openai", "--base-url", self.mocks[host.name]),
            f"--data={self.folder / host.name}",
            f"--set=cluster.silence_s={LEASE_S}",
            *(f"--set=cluster.{key}={self.folder / file}" for key, file in files.items()),
        ]

    def add_node(self, host: Host, *words: str) -> None:
        process = host.start(TINE, *words, *self.flags(host))
        process.first_line()
        self.nodes[host.name] = (host, process)

    def calls_by_host(self) -> dict[str, int]:
        fetch = "import sys, urllib.request as u; print(u.urlopen(sys.argv[1]).read().decode())"
        calls = {}
        for host in self.hosts:
            url = self.mocks[host.name].removesuffix("/v1") + "/stats"
            stats = run(*host.enter, "env", "no_proxy=*", "python3", "-c", fetch, url)
            calls[host.name] = json.loads(stats)["requests"]
        return calls

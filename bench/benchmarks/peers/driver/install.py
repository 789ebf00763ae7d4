"""Installs a peer's pinned packages, and again whenever the pins change."""

import json
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .child import Command, output_of

PEERS = Path(__file__).resolve().parents[1]
ROOT = PEERS.parents[2]
TIMEOUT_S = 600
BUILD_TIMEOUT_S = 3600


@dataclass(frozen=True)
class Installed:
    command: Command
    versions: dict[str, str]


def unless_current(pins: Path, folder: Path, install: Callable[[], None]) -> None:
    stamp = folder / ".installed-pins"
    if stamp.exists() and stamp.read_bytes() == pins.read_bytes():
        return
    print(f"Installing {pins.relative_to(ROOT)}", file=sys.stderr)
    install()
    shutil.copyfile(pins, stamp)


def python_peer(name: str, *shown_packages: str) -> Installed:
    """`python/NAME_peer.py`, in a venv of `python/requirements/NAME.txt`."""
    pins = PEERS / "python" / "requirements" / f"{name}.txt"
    venv = ROOT / "build" / "peers" / name
    python = venv / "bin" / "python"

    def install() -> None:
        output_of([sys.executable, "-m", "venv", "--clear", venv], TIMEOUT_S)
        pip: Command = [python, "-m", "pip", "--disable-pip-version-check"]
        output_of([*pip, "install", "--quiet", "--requirement", pins], TIMEOUT_S)

    unless_current(pins, venv, install)
    pinned = dict(line.split("==") for line in pins.read_text().splitlines() if "==" in line)
    versions = {package: pinned[package] for package in shown_packages}
    versions["Python"] = output_of([python, "--version"], TIMEOUT_S).split()[-1]
    return Installed([python, "-B", PEERS / "python" / f"{name}_peer.py"], versions)


def tine_package() -> Installed:
    """The checkout's own Python package, from the objects of the release build."""
    peer = python_peer("tine")
    print("Building Tine's Python package", file=sys.stderr)
    setup: Command = [ROOT / "scripts" / "setup", "--python", "release", "tine_python_bridge"]
    output_of(setup, BUILD_TIMEOUT_S)
    launcher = ROOT / "tests" / "package" / "reuse-object"
    reusing = ["env", f"TINE_OBJECTS={ROOT / 'build'}", f"CMAKE_CXX_COMPILER_LAUNCHER={launcher}"]
    pip: Command = [peer.command[0], "-m", "pip", "--disable-pip-version-check"]
    output_of([*reusing, *pip, "install", "--quiet", ROOT], BUILD_TIMEOUT_S)
    return peer


def node_peer(name: str, *shown_packages: str) -> Installed:
    """`js/NAME_peer.js`. These peers share one `node_modules`."""
    folder = PEERS / "js"

    def install() -> None:
        output_of(["npm", "ci", "--prefix", folder, "--ignore-scripts", "--no-audit"], TIMEOUT_S)

    if shown_packages:
        unless_current(folder / "package-lock.json", folder / "node_modules", install)
    pinned = json.loads((folder / "package.json").read_text())["dependencies"]
    versions = {package: pinned[package] for package in shown_packages}
    versions["Node"] = output_of(["node", "--version"], TIMEOUT_S).strip().removeprefix("v")
    return Installed(["node", folder / f"{name}_peer.js"], versions)

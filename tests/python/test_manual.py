"""The manual's code runs as it stands, and its links lead somewhere.

A page's blocks run in order, in one empty folder. A `python` block whose first line is `# NAME.py`
is saved under that name. In a `console` block, each `$` line is run and must print the lines under
it, in which `…` stands for any text.
"""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from support import PATIENCE_S, ROOT, tine_program

README = ROOT / "README.md"
DOCS = ROOT / "docs"
PAGES = [
    README,
    *sorted(DOCS.glob("*.md")),
    *sorted(page for top in ("bench", "examples") for page in (ROOT / top).glob("*/README.md")),
    ROOT / "tests/actors/scenarios/README.md",
    ROOT / "tests/released/README.md",
]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(page: Path, language: str) -> list[str]:
    return [text for kind, text in BLOCK.findall(page.read_text()) if kind == language]


def prose(page: Path) -> str:
    return BLOCK.sub("", page.read_text())


def links(page: Path) -> list[str]:
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [target for target in targets if not re.match(r"\w+:", target)]


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page: Path, link: str) -> bool:
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def run(command: str, folder: Path) -> str:
    """What it prints for a user who has installed Tine and has no settings."""
    programs = [Path(sys.executable).parent, tine_program().parent, os.environ["PATH"]]
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("TINE_", "XDG_"))
    } | {"PATH": os.pathsep.join(map(str, programs)), "HOME": str(folder)}
    done = subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
        check=False,
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


@pytest.mark.parametrize("page", [README, DOCS / "tutorial.md"], ids=lambda page: page.name)
def test_a_pages_code_prints_what_the_page_shows(page: Path, tmp_path: Path) -> None:
    commands = 0
    for language, text in BLOCK.findall(page.read_text()):
        if language == "python" and (name := re.match(r"# (\w+\.py)\n", text)):
            (tmp_path / name[1]).write_text(text)
        if language != "console":
            continue
        for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            command, _, shown = step.partition("\n")
            printed = run(command, tmp_path)
            pattern = ".*".join(map(re.escape, shown.split("…")))
            assert re.fullmatch(pattern, printed, re.DOTALL), f"{command} printed:\n{printed}"
            commands += 1
    assert commands > 0


def test_the_readmes_shopping_request_gets_the_answer_shown(tmp_path: Path) -> None:
    [commands], [shown] = blocks(README, "sh"), blocks(README, "text")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    # Those two scripts would build Tine, and run its other tests.
    request = commands.replace("scripts/run", "tine").removesuffix("scripts/test\n")
    assert run(request, tmp_path) == shown


def test_the_readmes_cpp_is_from_the_example_that_ctest_runs() -> None:
    [shown] = blocks(README, "cpp")
    assert textwrap.indent(shown, "  ") in (ROOT / "examples/first.cpp").read_text()


def test_every_link_leads_to_a_file_and_its_heading() -> None:
    broken = [
        f"{page.relative_to(ROOT)}: {link}"
        for page in PAGES
        for link in links(page)
        if not leads_somewhere(page, link)
    ]
    assert not broken, "\n".join(broken)


def test_the_index_lists_every_page() -> None:
    listed = {"README.md", *links(DOCS / "README.md")}
    assert {page.name for page in DOCS.glob("*.md")} - listed == set()


def test_the_walk_names_functions_that_its_files_have() -> None:
    """A function is in the file that is linked right after it, or else in the last such file."""
    mention = r"`(\w+::\w+)`(?:, in \[[^]]+\]\(([^)]+)\))?"
    mentions = re.findall(mention, prose(DOCS / "fork-turn.md"))
    assert mentions
    source = ""
    for function, file in mentions:
        source = (DOCS / file).read_text() if file else source
        assert f"{function}(" in source, function

"""How pip builds Tine: with scikit-build-core, and then auditwheel, which adds the libraries."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from scikit_build_core import build
from scikit_build_core.build import (
    build_editable,
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_editable,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_editable",
    "prepare_metadata_for_build_wheel",
]


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, list[str] | str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    if os.environ.get("TINE_APT") == "1":
        # pip's own variables would mislead the Python that packages run as they are installed.
        plain = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        subprocess.run(["bash", "scripts/setup", "--python", "none"], check=True, env=plain)
    if os.environ.get("TINE_SYSTEM_LIBRARIES") == "1":
        return build.build_wheel(wheel_directory, config_settings, metadata_directory)
    with tempfile.TemporaryDirectory() as scratch:
        bare = Path(scratch, build.build_wheel(scratch, config_settings, metadata_directory))
        repaired = _with_libraries(bare, Path(scratch, "repaired"))
        Path(wheel_directory).mkdir(parents=True, exist_ok=True)
        shutil.move(repaired, Path(wheel_directory, repaired.name))
        return repaired.name


def _with_libraries(wheel: Path, folder: Path) -> Path:
    repair = [sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", str(folder), str(wheel)]
    if subprocess.run(repair, check=False).returncode != 0:
        raise SystemExit(
            "auditwheel could not add the libraries to the wheel. "
            "With TINE_SYSTEM_LIBRARIES=1, Tine uses those of this system instead."
        )
    return next(folder.glob("*.whl"))

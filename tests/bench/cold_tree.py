"""Times make in a copy of the sources, where nothing is built yet."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from figures import CHECKOUT, Figure, children_cpu_seconds, cpu_floor

# The make that started the benchmark must not pass on its share of the cores, nor what it was told
# to build: make puts the variables of its command line in the environment too.
OF_THE_OUTER_MAKE = (
    *("MAKEFLAGS", "MAKELEVEL", "MFLAGS", "MAKEOVERRIDES"),
    *("PROFILE", "CUDA", "FROM", "TO", "PTXAS", "ARCH", "LEVELS"),
    *("CORPUS", "KERNEL_GROUPS", "SUBJECT_SOURCE"),
)
LIBRARIES = "build/libraries"
NOT_SOURCES = shutil.ignore_patterns("build", "latest", ".git", ".venv", ".*_cache")


@contextmanager
def cold_tree() -> Iterator[Path]:
    """It keeps the C libraries that were fetched, so that no download is timed."""
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder, "gpuconform")
        shutil.copytree(CHECKOUT, tree, ignore=NOT_SOURCES)
        if (CHECKOUT / LIBRARIES).exists():
            shutil.copytree(CHECKOUT / LIBRARIES, tree / LIBRARIES, symlinks=True)
        yield tree


def time_make(tree: Path, name: str, arguments: list[str], at_most: float) -> Figure:
    environment = {key: value for key, value in os.environ.items() if key not in OF_THE_OUTER_MAKE}
    command = ["make", "-C", str(tree), *arguments]
    cpu_before = children_cpu_seconds()
    started = time.perf_counter()
    ended = subprocess.run(
        command, env=environment | {"CCACHE_DISABLE": "1"}, capture_output=True, text=True
    )
    seconds = time.perf_counter() - started
    cpu_seconds = children_cpu_seconds() - cpu_before
    if ended.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} failed:\n{ended.stdout}{ended.stderr}")
    baseline = f"{cpu_seconds:.0f} s of CPU time"
    return Figure(name, seconds, "s", baseline, cpu_floor(cpu_seconds), at_most=at_most)

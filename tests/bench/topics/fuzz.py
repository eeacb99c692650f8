"""Chains of 2 to 6 steps, packed as `fuzz` packs them, against one to a ptxas process."""

from __future__ import annotations

import json
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from figures import Bench, Figure, NotRun, children_cpu_seconds, cores

FINDINGS = 1
NOT_REDUCED = 3
JUDGING_ONLY = ("--seed", "1", "--no-reduce", "--no-bundled-known")


@dataclass(frozen=True)
class Speed:
    programs_per_second: float
    compiler_share: float
    programs_per_compiler_second: float

    @property
    def floor(self) -> str:
        return f"{self.programs_per_compiler_second * cores():.0f} a second: ptxas alone"

    @property
    def as_baseline(self) -> str:
        return f"one to a ptxas process: {self.programs_per_second:.0f} a second"


def fuzz(bench: Bench, family: str, *flags: str) -> Speed:
    """The CPU time includes that of the GPU's workers."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "report.json"
        command = [str(bench.program), "fuzz", "--family", family, *JUDGING_ONLY, *flags]
        before = children_cpu_seconds()
        ended = subprocess.run([*command, "--report", str(path)], capture_output=True, text=True)
        cpu_seconds = children_cpu_seconds() - before
        if ended.returncode not in (0, FINDINGS, NOT_REDUCED):
            said = ended.stdout + ended.stderr
            raise RuntimeError(f"{' '.join(command)} exited {ended.returncode}:\n{said}")
        result = json.loads(path.read_text())["results"][0]
    if result["status"] != "pass":
        raise RuntimeError(f"not every program was judged: {result['reason']}")
    measures = result["measures"]
    programs = measures["programs"]
    in_compiler = measures["compiler_cpu_seconds"]
    return Speed(programs / result["seconds"], in_compiler / cpu_seconds, programs / in_compiler)


def measure(bench: Bench) -> list[Figure]:
    bench.gpu_arch()
    if shutil.which("ptxas") is None:
        raise NotRun("there is no ptxas on PATH")
    packed = fuzz(bench, "integer", "--seconds", "30")
    lone = fuzz(bench, "integer", "--seconds", "3", "--one-by-one")
    mixed = fuzz(bench, "chain", "--seconds", "6")
    mixed_lone = fuzz(bench, "chain", "--seconds", "3", "--one-by-one")
    return [
        Figure(
            "integer chains judged",
            packed.programs_per_second,
            "a second",
            lone.as_baseline,
            packed.floor,
            at_least=27000,
        ),
        Figure(
            "faster than one to a ptxas process",
            packed.programs_per_second / lone.programs_per_second,
            "times",
            at_least=20,
        ),
        Figure(
            "CPU time inside the compiler",
            100 * packed.compiler_share,
            "%",
            f"one to a ptxas process: {100 * lone.compiler_share:.0f}%",
            at_least=85,
        ),
        Figure(
            "chains of any type judged",
            mixed.programs_per_second,
            "a second",
            mixed_lone.as_baseline,
            mixed.floor,
        ),
    ]

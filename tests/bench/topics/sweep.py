"""A sweep over all 2^32 pairs of f16 operands, against a NumPy script that does the same."""

from __future__ import annotations

import time

from figures import Bench, Figure, import_numpy
from on_gpu import memory_floor

CASE = "atomic/f16/all-pairs/op=add"
WORDS = 1 << 32
LANES = 2
# Filling, calling and digesting read or write an array of 2^32 words ten times between them.
BYTES_MOVED = 10 * 4 * WORDS


def numpy_seconds() -> tuple[float, float]:
    """The times to add and to compare a sample of one lane, scaled to the whole sweep."""
    numpy = import_numpy()
    sample = 1 << 24
    cells, operands, results = numpy.random.default_rng(0).integers(
        0, 1 << 16, (3, sample), dtype=numpy.uint16
    )
    started = time.perf_counter()
    with numpy.errstate(all="ignore"):
        sums = cells.view(numpy.float16) + operands.view(numpy.float16)
    added = time.perf_counter()
    numpy.count_nonzero(sums.view(numpy.uint16) != results)
    compared = time.perf_counter()
    scale = LANES * WORDS / sample
    return (added - started) * scale, (compared - added) * scale


def measure(bench: Bench) -> list[Figure]:
    report = bench.run("--case", CASE, *bench.one_toolchain())
    # Wrong results are copied back and judged word by word, which is another job.
    sweeps = [each for each in report["results"] if each["case"] == CASE]
    sweeps = [each for each in sweeps if each["status"] == "pass"]
    if len(sweeps) < 2 or any(each["coverage"]["checked"] != WORDS for each in sweeps):
        raise RuntimeError(f"{CASE} needs two passing results that cover all 2^32 words")
    model = report["model_seconds"][CASE]
    slowest = max(each["seconds"] for each in sweeps)
    whole = model + slowest
    adding, comparing = numpy_seconds()
    script = adding + comparing
    further = f"NumPy, comparing alone: {comparing:.1f} s"
    floor = memory_floor(BYTES_MOVED)
    return [
        Figure("2^32 sweep judged", whole, "s", f"NumPy: {script:.0f} s", floor, at_most=0.6),
        Figure("each further subject or build", slowest, "s", further, floor, at_most=0.1),
        Figure("faster than NumPy", script / whole, "times", at_least=100),
    ]

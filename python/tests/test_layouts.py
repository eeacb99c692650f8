"""Segments, views, payloads, masks and ranges reach a Python function, and are judged."""

import os
import shlex
from collections.abc import Callable
from pathlib import Path

import pytest
from conftest import Run, run, run_python

Conform = Callable[..., Run]

# Each is a declaration, a right function, a case, and one edit that makes the function wrong.
SUBJECTS = {
    "views": (
        '"sort", types="i8", contract="outputs=values takes=batch,axis,transposed,flip,step,gap"',
        """(input, axis):
    return np.sort(input, axis)""",
        "sort/i8/random/n=9,rows=3,gap=1,batch=2,axis=1,transposed=outer,flip=5,step=2",
        ("np.sort(input, axis)", "np.sort(input, axis)[::-1]"),
    ),
    "segments": (
        '"sort", types="u64", contract="outputs=values payload=3 takes=segments"',
        """(input, payload, offsets):
    order = np.arange(len(input))
    for start, end in zip(offsets, offsets[1:]):
        order[start:end] = start + np.argsort(input[start:end], kind="stable")
    return input[order], payload[order]""",
        "sort/u64/ties/n=30,rows=8,segments=1",
        ("payload[order]", "payload"),
    ),
    "mask": (
        '"topk", types="i16", contract="outputs=mask takes=starts,ks"',
        """(input, starts, ks):
    mask = np.zeros(input.shape, bool)
    for row, (start, k) in enumerate(zip(starts, ks)):
        mask[row, start + np.argsort(~input[row, start:], kind="stable")[:k]] = True
    return mask""",
        "topk/i16/ties/n=30,k=6,rows=8,starts=1,ks=1",
        ("[:k]", "[:6]"),
    ),
    "fp8": (
        '"topk", types="e5m2", contract="values=f16 index=u16 ties=highest-index"',
        """(input, k):
    keys = np.where(input < 128, input | 128, ~input)
    best = np.argsort(keys, kind="stable")[:, ::-1][:, :k]
    wide = np.take_along_axis(input, best, 1).astype("u2") << 8
    return wide.view("f2"), best.astype("u2")""",
        "topk/e5m2/every-pattern/n=40,k=4,rows=64",
        ("<< 8", "<< 7"),
    ),
    "router": (
        '"topk", types="f32", contract="outputs=indices index=i64 range=-30:30 resolution=1e-5"',
        """(input, k):
    weights = np.exp(input - input.max(1, keepdims=True))
    return np.argsort(-weights / weights.sum(1, keepdims=True), kind="stable")[:, :k]""",
        "topk/f32/specials/n=64,k=40,rows=8",
        ("keepdims=True))", 'keepdims=True)).astype("f2")'),
    ),
}


@pytest.mark.parametrize("name", SUBJECTS)
def test_it_passes_and_when_made_wrong_is_shrunk_and_replayed(conform: Conform, name: str) -> None:
    declaration, function, case, edit = SUBJECTS[name]
    source = f'@gpuconform.subject("mine", operation={declaration})\ndef mine{function}\n'
    found = conform(source, "--shape", case)
    assert (found.status, found.results[case]["status"]) == (0, "pass"), found.output
    head, _, tail = source.partition(edit[0])
    found = conform(head + edit[1] + tail, "--shape", case)
    assert found.status == 1, found.output
    shrunk = found.results[case]["discrepancy"]["shrunk"]
    assert shrunk["case"] != case
    assert run(found.folder, *shlex.split(shrunk["replay"])).status == 1


def test_a_range_and_a_resolution_are_shown_in_the_summary(conform: Conform) -> None:
    declaration, function, case, _ = SUBJECTS["router"]
    source = f'@gpuconform.subject("mine", operation={declaration})\ndef mine{function}\n'
    output = " ".join(conform(source, "--shape", case).output.split())
    assert "mine: only inputs from -30 to 30; keys within 1e-5 may count as tied" in output


def test_a_function_keeps_its_own_default_for_a_layout_that_it_does_not_take(
    conform: Conform,
) -> None:
    source = """
    @gpuconform.subject("mine", operation="topk", types="f32", contract="index=i64")
    def mine(input, k, step=8, **others):
        assert step == 8 and "axis" not in others and "rows" in others
        return right(input, k)
    """
    found = conform(source, "--shape", "topk/f32/random/n=40,k=4")
    assert found.status == 0, found.output


def test_numpy_argmax_passes_on_every_axis(tmp_path: Path) -> None:
    found = run_python(tmp_path, "-m", "gpuconform", "numpy", "--subject", "numpy/argmax/cpu")
    assert found.status == 0, found.output
    assert any("axis=1" in case and "transposed=outer" in case for case in found.results)


def test_an_edit_that_keeps_the_size_and_the_date_is_still_tested(
    conform: Conform, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    declaration, function, case, edit = SUBJECTS["fp8"]
    source = f'@gpuconform.subject("mine", operation={declaration})\ndef mine{function}\n'
    file = conform(source, "--shape", case).folder / "mine.py"
    before = file.stat()
    file.write_text(file.read_text().replace(*edit))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file.stat().st_size == before.st_size
    assert run_python(file.parent, "-m", "gpuconform", "mine.py", "--shape", case).status == 1

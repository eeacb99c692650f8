"""The notices of a CUDA build, from each kind of package that a toolkit comes in."""

import json
import shlex
from collections.abc import Callable
from pathlib import Path

import pytest
from conftest import ROOT, run

HEADERS = ("cuda_runtime_api.h", "cub/version.cuh", "thrust/version.h", "cuda/std/version")
LICENCE = "The terms of this toolkit."
RUNTIME = "include/cuda_runtime_api.h"


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture
def toolkit(tmp_path: Path) -> Path:
    """Headers alone, as toolchain 1.2.3 of a checkout in `tmp_path`."""
    root = tmp_path / "a toolkit"
    for name in HEADERS:
        write(root / "include" / name, f"/* Copyright in {name} */\n#pragma once\nint code;\n")
    settings = f"compiler=(nvcc); own_headers=({shlex.quote(str(root / 'include'))})"
    write(tmp_path / "build/toolchains/1.2.3/settings", settings)
    for part in ("harness", "kernels", "build/libraries"):
        (tmp_path / part).symlink_to(ROOT / part)
    return root


def notices(toolkit: Path, status: int = 0, **variables: str) -> str:
    words = ("harness/install/notices.sh", "notices", "build/builds/1.2.3-sm_90-O3")
    said = run(toolkit.parent, *words, status=status, **variables)
    return (
        said if status else said + (toolkit.parent / "notices/cuda-runtime-1.2.3.txt").read_text()
    )


def from_pip(root: Path) -> None:
    write(root / "runtime-1.dist-info/RECORD", f"nvidia/cu13/{RUNTIME},sha256=,1\n")
    write(root / "runtime-1.dist-info/licenses/License.txt", LICENCE)
    write(root / "other-1.dist-info/RECORD", "nvidia/cu13/include/other.h,sha256=,1\n")
    write(root / "other-1.dist-info/License.txt", "Another package's.")


def from_conda(root: Path) -> None:
    record = {"extracted_package_dir": str(root.parent / "cache"), "files": [RUNTIME]}
    write(root / "conda-meta/cudart.json", json.dumps(record, indent=2))
    write(root.parent / "cache/info/licenses/LICENSE", LICENCE)


def from_installer(root: Path) -> None:
    write(root / "EULA.txt", LICENCE)
    write(root / "bin/nvcc", "")
    write(root.parent / "EULA.txt", "Another product's.")


@pytest.mark.parametrize("install", [from_pip, from_conda, from_installer])
def test_the_licence_comes_from_the_toolkits_package(
    toolkit: Path, install: Callable[[Path], None]
) -> None:
    install(toolkit)
    runtime = notices(toolkit)
    assert LICENCE in runtime and "Copyright in cuda_runtime_api.h" in runtime
    assert "Another" not in runtime and "int code" not in runtime
    folder = toolkit.parent / "notices"
    assert "Copyright in cub/version.cuh" in (folder / "cccl-1.2.3.txt").read_text()
    assert "From the file copyright" in (folder / "libstdc++.txt").read_text()  # dpkg's


def test_a_missing_licence_is_a_warning_whose_remedy_works(toolkit: Path) -> None:
    without = notices(toolkit)
    assert "CUDA_LICENCE=FILE" in without and "Copyright in cuda_runtime_api.h" in without
    assert "CUDA_LICENCE=FILE" in notices(toolkit, status=1, CUDA_LICENCE="misspelt.txt")
    write(toolkit.parent / "terms.txt", LICENCE)
    assert LICENCE in notices(toolkit, CUDA_LICENCE="terms.txt")


def test_a_header_without_its_notice_is_an_error(toolkit: Path) -> None:
    from_installer(toolkit)
    write(toolkit / "include/cub/version.cuh", "#pragma once\n")
    assert "version.cuh does not open with its copyright notice" in notices(toolkit, status=1)


def test_a_header_that_names_only_its_licence_will_do(toolkit: Path) -> None:
    from_installer(toolkit)
    line = "// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception"
    write(toolkit / "include/cuda/std/version", f"{line}\n#pragma once\n")
    notices(toolkit)
    assert line in (toolkit.parent / "notices/cccl-1.2.3.txt").read_text()

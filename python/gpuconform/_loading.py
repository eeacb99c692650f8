"""Imports the module that declares some subjects."""

import importlib
import importlib.util
import sys
from contextlib import suppress
from pathlib import Path

from gpuconform._subject import Origin, Subject, declared

# True while a module is being imported only for its subjects.
in_progress = False


def _importable(origin: Origin) -> bool:
    if origin.module == "__main__":
        return False
    try:
        found = importlib.util.find_spec(origin.module)
    except (ImportError, ValueError):
        return False
    return found is not None and Path(found.origin or "").resolve() == Path(origin.file).resolve()


def _forget_bytecode(file: str) -> None:
    """Python would miss an edit that keeps the size, made within the same second."""
    with suppress(OSError):
        Path(importlib.util.cache_from_source(file)).unlink()


def load(origin: Origin) -> list[Subject]:
    """By name where that finds the same file, so that relative imports work; else by path."""
    global in_progress
    _forget_bytecode(origin.file)
    in_progress = True
    try:
        if _importable(origin):
            importlib.import_module(origin.module)
        else:
            spec = importlib.util.spec_from_file_location("gpuconform_subjects", origin.file)
            if spec is None or spec.loader is None:
                raise ImportError(f"{origin.file} is not a Python source file")
            sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules[spec.name])
    finally:
        in_progress = False
    return list(declared)

"""Prints docs/reference/miscompiles.md, from the known list."""

import json
import re
from typing import Any

from pages import ROOT

Entry = dict[str, Any]

OPENING = """\
# Known miscompiles

`make docs` writes this page from `repros/known-miscompiles.json`.

These are the {count} bugs of ptxas, NVIDIA's assembler, that gpuconform recognises. The list is not
complete, so a version that has none of them is not shown to be right. All were measured on
{archs}. The titles and the grouping are model-labelled, from the failing programs and
their machine code.

```sh
gpuconform known --toolchain 12.4.1    # those that affect one version
gpuconform known lane1                 # one of them in full
gpuconform render reports/matrix.json.gz --miscompiles -    # each version, in the published run
```

"Wrong in" gives the first and last version where it was seen, and "Fixed in" the next one that was
tested and right. `-Xptxas -O0` avoids it unless the table says otherwise. "Plain C++" means that
code with no inline assembly has been seen to reach it.

| Id | What goes wrong | Wrong in | Fixed in | Notes |
|---|---|---|---|---|"""

DETAILS = """
## Each in full

Some have a *repro*: a program that needs only CUDA. It prints a line of 32-bit words for the
miscompile, and one for each control and workaround. `right.txt` beside it is the right output:

```sh
cd repros/lane1
nvcc -arch=sm_90 lane1.cu -o lane1 && ./lane1 | diff right.txt -
```

Most others show a [generated program](programs.md#the-text-form). `gpuconform export` makes a
stand-alone program of any that a run has met."""


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def recorded(entry: Entry, key: str, field: str = "version") -> set[str]:
    return {value for record in entry.get(key, []) for value in listed(record[field])}


def escaped(text: str) -> str:
    return re.sub(r"([\\`*_<|\[])", r"\\\1", text)


def table_row(entry: Entry) -> str:
    seen = sorted(recorded(entry, "seen"), key=numbers)
    span = " to ".join(dict.fromkeys(seen[:1] + seen[-1:])) or "no record"
    later = [v for v in recorded(entry, "fixed") if seen and numbers(v) > numbers(seen[-1])]
    labels = {"plain_cpp": "plain C++", "every_level": "wrong at `-O0` too"}
    notes = "; ".join(label for key, label in labels.items() if entry.get(key))
    link = f"[`{entry['id']}`](#{entry['id']})"
    fixed = min(later, key=numbers, default="")
    return f"| {link} | {escaped(entry['title'])} | {span} | {fixed} | {notes} |"


def repro_table(entry: Entry) -> str:
    folder = f"repros/{entry['repro']}"
    lines = (ROOT / folder / "right.txt").read_text().splitlines()
    right = dict(line.split(": ") for line in lines)
    rows = [f"| Line of [the repro](../../{folder}) | Right | Got |", "|---|---|---|"]
    for subject in entry["subjects"]:
        for name in listed(subject["name"]):
            label = name.removeprefix(f"repro/{entry['repro']}/")
            if label in right:
                got = " ".join(subject["signature"]["elements"])
                rows.append(f"| `{label}` | `{right[label]}` | `{got}` |")
    return "\n".join(rows)


def section(entry: Entry) -> str:
    parts = [
        f"\n### {entry['id']}",
        f"**{escaped(entry['title'])}.** {escaped(entry['description'])}",
    ]
    if code := entry.get("trigger") or entry.get("program"):
        parts.append("```text\n" + code.replace("; ", "\n") + "\n```")
    if "repro" in entry:
        parts.append(repro_table(entry))
    parts.append(f"- Workaround: {escaped(entry['workaround'])}\n- Credit: {entry['credit']}")
    return "\n\n".join(parts)


def main() -> None:
    entries = json.loads((ROOT / "repros/known-miscompiles.json").read_text())["entries"]
    archs = sorted({arch for entry in entries for arch in recorded(entry, "seen", "arch")})
    print(OPENING.format(count=len(entries), archs=" or ".join(archs)))
    print("\n".join(table_row(entry) for entry in entries))
    print(DETAILS)
    print("\n".join(section(entry) for entry in entries))


if __name__ == "__main__":
    main()

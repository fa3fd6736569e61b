#!/usr/bin/env python3
"""Measures how much of what a step needs its bundle holds, and at what size.

Usage: benches/steps.py STEPS PROJECTS [BINARY]

STEPS is a JSON list of steps, each with `repo`, `task`, `step`, the `needs` that its bundle must hold, and the sizes
`bytes_all` of the feature's files and `bytes_standing` of the standing rules. PROJECTS has a checkout of each `repo`.
docs/context.md gives the figures.
"""

import json
import subprocess
import sys
from pathlib import Path
from statistics import median

from trees import Record


def bundle(binary: str, project: Path, step: Record) -> str:
    options = ["--layout", step["layout"], "--task", step["task"], "--step", step["step"]]
    command = [binary, "-C", str(project), "context", "--intent", "implement", "--bundle", "--format", "json", *options]
    answer = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return "\n".join(file["body"] for file in answer["bundle"]["files"] if file["parts"])


def main(steps_file: str, projects: str, binary: str = "target/release/skillrules") -> None:
    steps: list[Record] = json.loads(Path(steps_file).read_text())
    held = whole = 0
    shares = []
    for step in steps:
        text = bundle(binary, Path(projects, step["repo"]), step)
        lacking = [need for need in step["needs"] if need not in text]
        held += len(step["needs"]) - len(lacking)
        whole += not lacking
        shares.append(len(text.encode()) / step["bytes_all"])
        print(f"{step['repo']} {step['step']}: {shares[-1]:.0%}", *(f"\n    lacks {need!r}" for need in lacking))
    needs = sum(len(step["needs"]) for step in steps)
    print(f"{held} of {needs} needs ({held / needs:.0%}), all of them for {whole} of {len(steps)} steps")
    print(f"median size: {median(shares):.0%} of the feature's files")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Has agnix and the specification's validator judge each archetype's scaffold.

Usage: .ci/scaffolds.py BINARY
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

ANSWERS = {
    "reviewer": "--action audit",
    "tool-wrapper": "--action document",
    "script-driven": "--action wrap-script",
    "generator": "--action create --inputs cli",
    "inversion": "--action create --inputs interview",
    "pipeline": "--action orchestrate --stages sequential --history isolated",
    "research": "--action orchestrate --stages parallel",
}
PLAIN = "Sorts plants by their needs. Use when planning a bed."
AWKWARD = 'Use when: a "bed" #1 has {{ gaps }} --- see [plan](plan.md), @notes.md or <b>花园</b>.\nAsk first.'


def run(folder: str, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def judge(binary: str, name: str, description: str, options: list[str]) -> None:
    with tempfile.TemporaryDirectory() as root:
        run(root, binary, "new", name, "--description", description, *options)
        run(root, "agnix", ".")
    # The default is portable, unless the classification needs a key that only one client reads.
    needs_a_key = "isolated" in options or "--sub-pattern=context-injected" in options
    portable = ["--client", "spec"] if needs_a_key else []
    with tempfile.TemporaryDirectory() as root:
        run(root, binary, "new", name, "--description", description, "--into", ".", *portable, *options)
        run(root, "agentskills", "validate", str(Path(root, name)))


def main(binary: str) -> None:
    for archetype, answers in ANSWERS.items():
        options = answers.split()
        candidates = json.loads(run(".", binary, "classify", "--format", "json", *options))["candidate_sub_patterns"]
        everything = [*options, "--scripts=yes", *(f"--sub-pattern={name}" for name in candidates)]
        judge(binary, f"plain-{archetype}", PLAIN, options)
        judge(binary, f"full-{archetype}", AWKWARD, everything)
        print(f"{archetype}: valid")


if __name__ == "__main__":
    main(sys.argv[1])

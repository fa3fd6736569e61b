"""Inputs that can be made at any size, for the commands whose growth no other benchmark shows."""

import json
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import trees
from trees import Record, write

Maker = Callable[[Path, int], Path]


def library(real: list[Record], root: Path, count: int) -> Path:
    """Skills with two trigger tests each, and the same queries as a batch."""
    trees.skills(root, real, count)
    batch = []
    for number, skill in enumerate(islice(cycle(real), count)):
        words = str(skill.get("description", skill["name"])).split()
        tests = [{"query": " ".join(words[start : start + 12]), "should_trigger": True} for start in (0, 6)]
        write(root / f".claude/skills/{skill['name']}-{number}/evals/triggers.json", json.dumps(tests))
        batch += [json.dumps(test) + "\n" for test in tests]
    write(root / "batch", "".join(batch))
    return root


def instructions(root: Path, count: int) -> Path:
    for number in range(count):
        write(root / f".cursor/rules/r{number}.mdc", f"---\nglobs: p{number}/**/*.ts\n---\nRule {number}. See [it](../../p{number}/a.ts).\n")
        write(root / f"p{number}/a.ts", "")
    return root


def ranges(root: Path, count: int) -> Path:
    rows = "".join(f"r{number}.when.lines = {{ min = {10 * number}, max = {10 * number + 9} }}\n" for number in range(count))
    tests = "".join(f"t{number} = {{ given.lines = {10 * number}, expect.t = 'r{number}' }}\n" for number in range(count // 10))
    write(root / ".skillrules/rules.toml", f"version = 3\n[choose.t]\n{rows}otherwise = 'none'\n[tests]\n{tests}")
    return root


def values(root: Path, count: int) -> Path:
    write(root / ".skillrules/rules.toml", f"[collect.capability]\nweb.when.stack = {[f'v{number}' for number in range(count)]}\n")
    return root


def guards(root: Path, count: int) -> Path:
    """None of them has its skill."""
    tables = (f"[g{number}]\nexpectedSections = ['a.md']\nmaxSkeletonBytes = 9\nminUnionBytes = 1\n" for number in range(count))
    write(root / ".skillrules/guards.toml", "".join(tables))
    return root


def links(root: Path, count: int) -> Path:
    uses, definitions = ("".join(line.format(number) for number in range(count)) for line in ("[a][l{}]\n", "[l{0}]: f{0}.md\n"))
    write(root / "a/SKILL.md", trees.skill_text({"name": "a", "description": "Links.", "body": f"# A\n\n## One\n\n{uses}\n## Two\n\n{definitions}"}))
    return root


def journal(root: Path, count: int) -> Path:
    sample = Path(__file__).resolve().parent.parent / "tests/formats"
    start, checkpoint = next(sample.glob("**/*.jsonl")).read_text("utf-8").splitlines(keepends=True)[:2]
    write(root / ".skillrules/tasks/default.jsonl", start + checkpoint * count)
    return root


def cases(real: list[Record]) -> list[tuple[str, int, Maker, list[str]]]:
    """What is counted, the smaller count, how to make the input, and the commands to time on it."""
    return [
        ("skills", 100, partial(library, real), ["list --cost", "check --fix --dry-run", "route --test", "route --batch batch"]),
        ("rules", 100, instructions, ["check", "select", "export --to claude-code,copilot --dry-run"]),
        ("rows", 100, ranges, ["rules check", "rules diff", "rules show", "rules test"]),
        ("values", 1000, values, ["rules check", "rules diff"]),
        ("guards", 200, guards, ["carve check"]),
        ("links", 2500, links, ["carve split a --section One --dry-run", "classify --skill a"]),
        ("checkpoints", 200, journal, ["task status"]),
    ]

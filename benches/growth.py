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


def records(root: Path, count: int) -> Path:
    """Each decision record is superseded by the next."""
    for number in range(1, count + 1):
        status = f"Superseded by ADR-{number + 1}" if number < count else "Accepted"
        write(root / f"docs/adr/{number:04}-r.md", f"# {'Queue' if number == 1 else 'Other'}\n\nStatus: {status}\n")
    return root


def sections(root: Path, count: int) -> Path:
    """One story with as many tasks as sections."""
    tasks = "".join(f"- [ ] Task {number}: Build the Part{number}Model\n" for number in range(count))
    notes = "".join(f"### Part{number}Model\n\nBuild it with {number} fields.\n\n" for number in range(count))
    write(root / "_bmad/config.toml", "")
    write(root / "docs/stories/1-1-a.md", f"# A\n\n## Tasks\n\n{tasks}\n## Notes\n\n{notes}")
    return root


def cases(real: list[Record]) -> list[tuple[str, int, Maker, list[str]]]:
    """What is counted, the smaller count, how to make the input, and the commands to time on it."""
    return [
        ("skills", 100, partial(library, real), ["list --cost", "check --fix --dry-run", "route --test", "route --batch batch"]),
        ("rules", 100, instructions, ["check", "audit", "select", "export --to claude-code,copilot --dry-run"]),
        ("rows", 100, ranges, ["rules check", "rules diff", "rules show", "rules test"]),
        ("values", 1000, values, ["rules check", "rules diff"]),
        ("guards", 200, guards, ["carve check"]),
        ("links", 2500, links, ["carve split a --section One --dry-run", "classify --skill a"]),
        ("records", 200, records, ["context --intent plan --message queue"]),
        ("sections", 500, sections, ["context --intent implement --step 7"]),
        ("checkpoints", 200, journal, ["task status"]),
    ]

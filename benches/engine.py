#!/usr/bin/env python3
"""Puts one table of 200 rows and five facts to `rules eval --batch` and to GoRules ZEN.

Usage: benches/engine.py [BINARY]

It needs GNU time and the Python package zen-engine. Our time is that of the whole process, with
reading and writing JSON; ZEN's is that of its calls alone. It fails if any answer differs.
"""

import importlib
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import trees
from speed import Command

ROWS = 200
LINES = 1_000_000
COMPARED = 20_000
TARGET = 50
CHOICES = {"region": [f"r{number}" for number in range(12)], "tier": ["free", "team", "business", "enterprise"]}
RANGES = {"amount": 10_000, "age": 100}


def row(chance: random.Random) -> trees.Record:
    """A `when`. Rows overlap, and some leave a fact out, as in a table that people wrote."""
    when: trees.Record = {fact: chance.sample(values, chance.randint(1, 2)) for fact, values in CHOICES.items()}
    for fact, top in RANGES.items():
        low = chance.randrange(top)
        when[fact] = {"min": low, "max": low + top // 3}
    when["urgent"] = chance.random() < 0.5
    return {fact: test for fact, test in when.items() if fact == "region" or chance.random() < 0.85}


def facts(chance: random.Random) -> trees.Record:
    chosen = {fact: chance.choice(values) for fact, values in CHOICES.items()}
    return chosen | {fact: chance.randrange(top) for fact, top in RANGES.items()} | {"urgent": chance.random() < 0.5}


def our_table(rows: list[trees.Record]) -> str:
    declared = CHOICES | {fact: "number" for fact in RANGES} | {"urgent": "boolean"}
    lines = ["version = 3", "[facts]", *(f"{fact} = {json.dumps(kind)}" for fact, kind in declared.items()), "[choose.t]"]
    for number, when in enumerate(rows):
        cells = json.dumps(when, separators=(", ", " = "))
        lines.append(f"a{number} = {{ when = {cells}, priority = {len(rows) - number} }}")
    return "\n".join([*lines, 'otherwise = "none"\n'])


def zen_cell(test: object) -> str:
    if isinstance(test, dict):
        return f"[{test['min']}..{test['max']}]"
    return "" if test is None else json.dumps(test).strip("[]")


def zen_table(rows: list[trees.Record]) -> str:
    names = [*CHOICES, *RANGES, "urgent"]
    answered = [(f"a{number}", when) for number, when in enumerate(rows)] + [("none", {})]
    table = {
        "hitPolicy": "first",
        "inputs": [{"id": name, "name": name, "field": name} for name in names],
        "outputs": [{"id": "answer", "name": "answer", "field": "answer"}],
        "rules": [{"_id": answer, "answer": json.dumps(answer)} | {name: zen_cell(when.get(name)) for name in names} for answer, when in answered],
    }
    nodes = [
        {"id": "in", "name": "in", "type": "inputNode"},
        {"id": "table", "name": "table", "type": "decisionTableNode", "content": table},
        {"id": "out", "name": "out", "type": "outputNode"},
    ]
    edges = [{"id": start, "sourceId": start, "targetId": end} for start, end in [("in", "table"), ("table", "out")]]
    return json.dumps({"nodes": nodes, "edges": edges})


def main(binary: Path) -> None:
    chance = random.Random(0)
    rows = [row(chance) for _ in range(ROWS)]
    inputs = [facts(chance) for _ in range(COMPARED)]
    decision = importlib.import_module("zen").ZenEngine().create_decision(zen_table(rows))
    start = time.perf_counter()
    theirs = [decision.evaluate(given)["result"]["answer"] for given in inputs]
    their_rate = COMPARED / (time.perf_counter() - start)
    with tempfile.TemporaryDirectory() as scratch:
        root, text = Path(scratch), "".join(json.dumps(given) + "\n" for given in inputs)
        trees.write(root / ".skillrules/rules.toml", our_table(rows))
        trees.write(root / "few", text)
        trees.write(root / "many", text * (LINES // COMPARED))
        printed = subprocess.check_output([binary, "rules", "eval", "t", "--batch", "few"], cwd=root, text=True)
        if [json.loads(line)["answer"] for line in printed.splitlines()] != theirs:
            sys.exit("the answers differ")
        few, many = (Command(root, f"'{binary}' rules eval t --batch {name}") for name in ("few", "many"))
        rate = LINES / sorted(many.seconds() for _ in range(3))[1]
        print(f"The same {COMPARED:,} answers, from {len(set(theirs))} rows.")
        print(f"Decisions a second: {rate:,.0f}, and ZEN {their_rate:,.0f}. That is {rate / their_rate:.0f} times; the target is {TARGET}.")
        print(f"Peak memory: {few.megabytes():.1f} MB for {COMPARED:,} lines, and {many.megabytes():.1f} MB for {LINES:,}.")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "target/release/skillrules").resolve())

#!/usr/bin/env python3
"""Measures how well `skillrules route` ranks and abstains.

Usage: benches/routing.py DATA [BINARY]

DATA holds a folder for each library, with `skills.jsonl` (name, description, body) and
`queries.jsonl` (id, query, gold), and may hold `turns.jsonl` (library, prompt, kind, expect, forbid).
docs/route.md explains the figures.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

from trees import Record, records, skill_text, write

SMALL_SIZES = (1, 3, 10, 30)
SAMPLES = 12
OFF_TOPIC_PER_SAMPLE = 150


def route(binary: str, skills: list[Record], queries: list[Record]) -> list[Record]:
    with tempfile.TemporaryDirectory() as root:
        for number, skill in enumerate(skills):
            write(Path(root, "skills", str(number), "SKILL.md"), skill_text(skill))
        batch = "\n".join(json.dumps({"id": query["id"], "query": query["query"]}) for query in queries)
        command = [binary, "-C", root, "route", "--skills", "skills", "--batch", "-"]
        output = subprocess.run(command, input=batch.encode(), stdout=subprocess.PIPE, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def ranking_quality(answers: list[Record], queries: list[Record]) -> tuple[float, float]:
    """Hit@1 and Recall@5, in percent."""
    tops = [([skill["name"] for skill in answer["ranking"][:5]], set(query["gold"])) for answer, query in zip(answers, queries)]
    return (
        100 * mean(bool(top) and top[0] in gold for top, gold in tops),
        100 * mean(len(gold.intersection(top)) / len(gold) for top, gold in tops),
    )


def leads(answers: list[Record]) -> float:
    return 100 * mean(answer["lead"] is not None for answer in answers)


def small_library_rates(binary: str, size: int, skills: list[Record], own: list[Record], others: list[Record]) -> tuple[float, float]:
    """How often a random library of `size` leads on its own queries, and refuses other libraries'."""
    draw = random.Random(size)
    on_topic: list[Record] = []
    off_topic: list[Record] = []
    for _ in range(SAMPLES):
        wanted = draw.choice(own)["gold"][0]
        library = sorted(draw.sample(skills, len(skills)), key=lambda skill: skill["name"] != wanted)[:size]
        names = {skill["name"] for skill in library}
        fitting = [query for query in own if names.intersection(query["gold"])]
        answers = route(binary, library, fitting + draw.sample(others, min(OFF_TOPIC_PER_SAMPLE, len(others))))
        on_topic += answers[: len(fitting)]
        off_topic += answers[len(fitting) :]
    return leads(on_topic), 100 - leads(off_topic)


def hook(binary: str, root: Path, prompt: str) -> list[str]:
    """The skills that the hook offers, the lead first."""
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "cwd": str(root), "prompt": prompt})
    output = subprocess.run([binary, "hook"], input=event.encode(), capture_output=True, check=True, env={"HOME": str(root / "home")}).stdout
    text = json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""
    return re.findall(r"^- (.+?) \(", text, re.MULTILINE)


def show_turns(binary: str, skills: dict[str, list[Record]], turns: list[Record]) -> None:
    with tempfile.TemporaryDirectory() as top:
        for library, members in skills.items():
            for skill in members:
                write(Path(top, library, ".claude/skills", skill["name"], "SKILL.md"), skill_text(skill))
        offers = [(turn, hook(binary, Path(top, turn["library"]), turn["prompt"])) for turn in turns]
    print()
    for label, kinds, counts in TURN_GROUPS:
        group = [counts(turn, names) for turn, names in offers if turn["kind"] in kinds.split()]
        print(f"{label:44}{sum(group):4} of {len(group)}")


def offers_any(_: Record, names: list[str]) -> bool:
    return bool(names)


def offers_forbidden(turn: Record, names: list[str]) -> bool:
    return any(name in turn["forbid"] for name in names)


def leads_rightly(turn: Record, names: list[str]) -> bool:
    return bool(names) and names[0] in turn["expect"]


TURN_GROUPS = [
    ("offers on turns that need no skill", "ack edit question paste notification reminder slash", offers_any),
    ("offers on long turns that need none", "long", offers_any),
    ("offers a forbidden skill", "refusal exclusion", offers_forbidden),
    ("right lead on hard turns", "goal typo error foreign", leads_rightly),
    ("right lead on terse turns", "short", leads_rightly),
]


def show(label: str, figures: list[float]) -> None:
    print(f"{label:24}" + "".join(f"{figure:10.1f}" for figure in figures))


def main(data: Path, binary: str) -> None:
    folders = sorted(path.parent for path in data.glob("**/skills.jsonl"))
    skills = {folder.name: records(folder / "skills.jsonl") for folder in folders}
    queries = {folder.name: records(folder / "queries.jsonl") for folder in folders}
    own = {name: [query for query in asked if query["gold"]] for name, asked in queries.items()}
    # A query is off topic when no skill fits it, or when it was written for another library.
    off = {name: [query for other in queries for query in queries[other] if other != name or not query["gold"]] for name in queries}

    print(f"{'library':24}{'Hit@1':>10}{'Recall@5':>10}{'leads':>10}{'refuses':>10}")
    rows: list[list[float]] = []
    led = 0
    for name in skills:
        answers = route(binary, skills[name], own[name] + off[name])
        fitting, stray = answers[: len(own[name])], answers[len(own[name]) :]
        rows.append([*ranking_quality(fitting, own[name]), leads(fitting), 100 - leads(stray) if stray else float("nan")])
        led += sum(answer["lead"] is not None for answer in fitting)
        show(f"{name} ({len(skills[name])})", rows[-1])
    show("mean", [mean(column) for column in zip(*rows)])

    print(f"{'queries that get a lead':44}{100 * led / sum(map(len, own.values())):10.1f}")
    if (data / "turns.jsonl").exists():
        show_turns(str(Path(binary).resolve()), skills, records(data / "turns.jsonl"))

    pool = [skill for library in skills.values() for skill in library]
    pooled = [(route(binary, pool, own[name]), own[name]) for name in skills]
    show(f"pooled ({len(pool)})", [mean(column) for column in zip(*([*ranking_quality(*pair), leads(pair[0])] for pair in pooled))])
    if len(skills) > 1:
        rests = {name: [skill for other in skills if other != name for skill in skills[other]] for name in skills}
        print(f"{'all but one':54}{mean(100 - leads(route(binary, rests[name], queries[name])) for name in skills):10.1f}")

    print(f"\n{'library size':24}{'leads':>10}{'refuses':>10}")
    for size in SMALL_SIZES if all(off.values()) else ():
        rates = [small_library_rates(binary, size, skills[name], own[name], off[name]) for name in skills]
        show(str(size), [mean(column) for column in zip(*rates)])


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) == 3 else "target/release/skillrules")

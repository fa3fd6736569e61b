"""The projects that the benchmarks run on."""

import json
import random
from itertools import cycle, islice
from pathlib import Path
from typing import Any

Record = dict[str, Any]

TYPES = ("api", "database", "cache", "security", "architecture", "cloud", "infra", "observability", "testing", "product")
PATTERNS_PER_CATALOG = 9


def records(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def skill_text(skill: Record) -> str:
    name, description = (json.dumps(skill[key], ensure_ascii=False) for key in ("name", "description"))
    return f"---\nname: {name}\ndescription: {description}\n---\n{skill['body']}"


def real_skills(folder: Path) -> list[Record]:
    """Those in every `skills.jsonl` and `SKILL.md` under `folder`, in a fixed, mixed order."""
    skills = [skill for path in sorted(folder.glob("**/skills.jsonl")) for skill in records(path)]
    for path in sorted(folder.glob("**/SKILL.md")):
        skills.append({"name": path.parent.name, "text": path.read_text("utf-8", "replace")})
    return random.Random(0).sample(skills, len(skills))


def skills(root: Path, real: list[Record], count: int) -> Path:
    """Repeats the real skills under new names until there are `count`."""
    for number, skill in enumerate(islice(cycle(real), count)):
        name = f"{skill['name']}-{number}"
        text = skill["text"].replace(skill["name"], name, 1) if "text" in skill else skill_text(skill | {"name": name})
        write(root / ".claude/skills" / name / "SKILL.md", text)
    return root


def catalogs(root: Path, files: int) -> Path:
    """Files of 3 KB: catalogs of ten types in short chains, each with nine scored sub-patterns."""
    body = "Keep each rule short, and say why it holds.\n" * 62
    patterns = [f"p{number}" for number in range(PATTERNS_PER_CATALOG)]
    for number in range(files // (PATTERNS_PER_CATALOG + 1)):
        grouper = f"g{number // 50}"
        folder = root / "src/patterns" / grouper / f"c{number}"
        dependencies = f"{grouper}/c{number - 10}" if number % 50 >= 40 else ""
        fields = [
            "artifact: catalog",
            f"name: c{number}",
            f"type: {TYPES[number % len(TYPES)]}",
            f"mandatory: {('required', 'recommended')[number // 10 % 2]}",
            "load_phase: [plan, implement, review]",
            f"sub_patterns: [{', '.join(patterns)}]",
            f"depends-on: [{dependencies}]",
            f"arch_questions:\n  - id: C{number}-Q-01\n    category: C\n    question: Which way is it done here?",
        ]
        write(folder / "catalog.md", "\n".join(["---", *fields, "---", body]))
        for name in patterns:
            fields = ["artifact: sub-pattern", f"name: {name}", "scoring_enabled: true", "max_positive_score: 10", "max_negative_score: -5"]
            write(folder / name / "pattern.md", "\n".join(["---", *fields, "---", body]))
    return root


def repository(root: Path, files: int) -> Path:
    """200 instruction files of 2 KB for three clients, among `files` source files in packages of 100."""
    body = "Keep each rule short, and say why it holds.\n" * 45
    (root / ".git").mkdir(parents=True)
    write(root / "AGENTS.md", f"# Top\n{body}")
    write(root / "packages/p0/AGENTS.md", f"# Package\n{body}")
    for number in range(66):
        globs = f"packages/p{number}/**/*.{{ts,tsx}},docs/d{number}/**"
        write(root / f".cursor/rules/r{number}.mdc", f"---\nglobs: {globs}\nalwaysApply: false\n---\n# A{number}\n{body}")
        write(root / f".claude/rules/r{number}.md", f"---\npaths: {globs}\n---\n# B{number}\n{body}")
        write(root / f".github/instructions/r{number}.instructions.md", f'---\napplyTo: "{globs}"\n---\n# C{number}\n{body}')
    for path in source_files(files):
        write(root / path, "")
    return root


def source_files(count: int) -> list[str]:
    return [f"packages/p{number // 100}/src/m{number // 10 % 10}/f{number % 10}.ts" for number in range(count)]


def rules(root: Path, rows: int) -> Path:
    lines = [f'c{row}.when = {{ type = "t{row}", stack = ["s{row}", "java"] }}' for row in range(rows)]
    write(root / ".skillrules/rules.toml", "\n".join(["version = 3", "[collect.capability]", *lines]))
    return root


def roadmap(root: Path, tasks: int) -> Path:
    """Grows the roadmap of the example project in `root` to `tasks` tasks."""
    path = root / ".architext/global/roadmap.json"
    document = json.loads(path.read_text("utf-8"))
    for number in range(100, 100 + tasks):
        task = {"id": f"FEAT-{number}", "title": f"Task {number}", "status": "pending", "deps": [f"FEAT-{number - 1}"]}
        document["tasks"].append(task | {"goal": "Let a customer do one more thing with an order."})
    write(path, json.dumps(document, indent=2))
    return root


def large_skill(name: str) -> str:
    """About 60 KB in six sections."""
    step = "Check the `result` of the last step, and **stop** if it is not what the plan says it is.\n"
    sections = "".join(f"## Part {number}\n\n{step * 110}\n" for number in range(6))
    return skill_text({"name": name, "description": "Does it all.", "body": f"# {name}\n\n{sections}"})


def transcript(path: Path, megabytes: int) -> None:
    read = {"type": "tool_use", "id": "a", "name": "Read", "input": {"file_path": "/elsewhere/notes.md"}}
    result = {"type": "tool_result", "tool_use_id": "a", "content": "A line of a file.\n" * 520}
    pair = "".join(json.dumps({"type": kind, "message": {"content": [block]}}) + "\n" for kind, block in (("assistant", read), ("user", result)))
    write(path, pair * (megabytes * 1_000_000 // len(pair)))


def features(root: Path, count: int) -> Path:
    """A spec-kit project with `count` features of 40 tasks each, and as many decision records."""
    write(root / ".specify/memory/constitution.md", "Test first.\n" * 500)
    for number in range(1, count + 1):
        folder = root / f"specs/{number:03}-feature"
        stories = (f"### User Story {story} - Case {story}\n\n{'A buyer does one more thing. ' * 40}\n\n" for story in range(1, 6))
        write(folder / "spec.md", "".join(stories))
        write(folder / "plan.md", "".join(f"## Part {part}\n\n{'It is stored in a table. ' * 40}\n\n" for part in range(10)))
        write(folder / "tasks.md", "".join(f"- [ ] T{task:03} [US{task % 5 + 1}] Store case {task}\n" for task in range(1, 41)))
        write(root / f"docs/adr/{number:04}-topic{number}.md", f"# Topic {number}\n\nStatus: Accepted\n\n{'We chose a queue. ' * 90}\n")
    return root

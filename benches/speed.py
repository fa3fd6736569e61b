#!/usr/bin/env python3
"""Times whole skillrules processes in turn with their baselines, and measures their peak memory.

Usage: benches/speed.py SKILLS [BINARY] [WORD]

SKILLS is a folder with real skills, as SKILL.md or skills.jsonl files at any depth. WORD keeps
only the groups whose name has it. It needs GNU time. It compares with agnix and skillsaw if they
are on the PATH, also on the checkouts that the variables MARKETPLACE and LONG_HISTORY name.
docs/performance.md explains the figures.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import growth
import trees

SECONDS_PER_ROW = 3
FEWEST_RUNS = 7
TASK = "Write a launch plan for our new pricing page, and review the experiment results"
ENVIRONMENT = os.environ | {"AGNIX_TELEMETRY": "0", "DO_NOT_TRACK": "1"}


@dataclass
class Command:
    root: Path
    line: str
    stdin: Path = Path(os.devnull)

    def seconds(self, prefix: tuple[str, ...] = ()) -> float:
        words = [*prefix, *shlex.split(self.line)]
        program = shutil.which(words[0]) or words[0]
        streams = [(0, self.stdin, os.O_RDONLY), (1, os.devnull, os.O_WRONLY), (2, os.devnull, os.O_WRONLY)]
        actions = [(os.POSIX_SPAWN_OPEN, number, path, flags, 0) for number, path, flags in streams]
        os.chdir(self.root)
        start = time.perf_counter()
        _, status = os.waitpid(os.posix_spawn(program, words, ENVIRONMENT, file_actions=actions), 0)
        elapsed = time.perf_counter() - start
        # Exit 1 is findings. Anything else would be the timing of a failure.
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            sys.exit(f"`{self.line}` failed in {self.root}")
        return elapsed

    def megabytes(self) -> float:
        with tempfile.NamedTemporaryFile("r") as report:
            self.seconds(("time", "-f", "%M", "-o", report.name))
            return int(report.read().split()[-1]) / 1024


@dataclass
class Row:
    work: str
    ours: Command
    baseline_name: str
    baseline: Command

    def measure(self) -> str:
        pairs: list[tuple[float, float]] = []
        while len(pairs) <= FEWEST_RUNS or sum(map(sum, pairs)) < SECONDS_PER_ROW:
            pairs.append((self.ours.seconds(), self.baseline.seconds()))
        ours, baseline = (1000 * median(times) for times in zip(*pairs[1:]))
        ratio = ours / baseline
        cells = [self.work, f"{ours:.1f}", self.baseline_name, f"{baseline:.1f}", f"{ratio:.2f}", f"{self.ours.megabytes():.0f}"]
        return f"| {' | '.join(cells)} |"


@dataclass
class Bench:
    binary: Path
    scratch: Path
    real: list[trees.Record]

    def ours(self, root: Path, line: str, stdin: Path = Path(os.devnull)) -> Command:
        return Command(root, f"{shlex.quote(str(self.binary))} {line}", stdin)

    def skills(self, count: int) -> Path:
        root = self.scratch / f"skills-{count}"
        return root if root.exists() else trees.skills(root, self.real, count)

    def example(self, name: str) -> Path:
        (self.scratch / name).mkdir()
        self.ours(self.scratch / name, "init --example").seconds()
        return self.scratch / name

    def check(self) -> Iterator[Row]:
        one, many = self.skills(1), self.skills(1000)
        check = self.ours(many, "check")
        if shutil.which("agnix"):
            yield Row("`check`, 1,000 skills", check, "agnix", Command(many, f"{agnix()} ."))
            yield Row("`check`, one skill", self.ours(one, "check"), "agnix", Command(one, f"{agnix()} ."))
            if named := os.environ.get("MARKETPLACE"):
                market = Path(named)
                yield Row("`check --no-history`, a marketplace", self.ours(market, "check --no-history"), "agnix", Command(market, f"{agnix()} ."))
        yield Row("`check`, 1,000 skills", check, "the floor", floor(many))
        yield Row("`check`, 10,000 skills", self.ours(self.skills(10_000), "check"), "1,000", check)

    def history(self) -> Iterator[Row]:
        for variable, name in [("MARKETPLACE", "a marketplace"), ("LONG_HISTORY", "a long history")]:
            if named := os.environ.get(variable):
                root = Path(named)
                check = self.ours(root, "check")
                if shutil.which("skillsaw"):
                    yield Row(f"`check`, {name}", check, "skillsaw", Command(root, "skillsaw lint"))
                yield Row(f"`audit`, {name}", self.ours(root, "audit"), "`check`", check)
                yield Row(f"`diff`, {name}", self.ours(root, "diff --base HEAD~1"), "`check`", check)

    def select(self) -> Iterator[Row]:
        tree, larger = (trees.catalogs(self.scratch / f"catalogs-{files}", files) for files in (10_000, 100_000))
        line = "select --phase review --capabilities api,database,security"
        yield Row("`select`, 10,000 files", self.ours(tree, line), "the floor", floor(tree))
        yield Row("`select`, 100,000 files", self.ours(larger, line), "10,000", self.ours(tree, line))

    def guidance(self) -> Iterator[Row]:
        small, large = (trees.repository(self.scratch / f"repository-{files}", files) for files in (1000, 100_000))
        one = f"select {trees.source_files(1)[0]}"
        for count in (500, 5000):
            trees.write(self.scratch / f"paths-{count}", "\n".join(trees.source_files(count)))
        few, many = (self.ours(large, f"select --files ../paths-{count}") for count in (500, 5000))
        yield Row("`select PATH`, 200 instruction files", self.ours(small, one), "an empty process", Command(small, "true"))
        yield Row("`select PATH`, among 100,000 files", self.ours(large, one), "1,000", self.ours(small, one))
        yield Row("`select`, 5,000 paths", many, "500", few)

    def route(self) -> Iterator[Row]:
        many, event = self.skills(1000), self.scratch / "event.json"
        event.write_text(json.dumps({"hook_event_name": "UserPromptSubmit", "cwd": str(many), "prompt": TASK}))
        route = self.ours(many, f"route '{TASK}'")
        yield Row("`route`, 1,000 skills", route, "the floor", floor(many))
        yield Row("`route`, 10,000 skills", self.ours(self.skills(10_000), f"route '{TASK}'"), "1,000", route)
        yield Row("`hook`, 1,000 skills", self.ours(many, "hook", event), "`route`", route)

    def startup(self) -> Iterator[Row]:
        empty = Command(self.scratch, "true")
        evaluate = "rules eval capability --fact type=cloud"
        few, many = (trees.rules(self.scratch / f"rules-{rows}", rows) for rows in (100, 1000))
        context = "context --intent code --task FEAT-02"
        short, long = (trees.roadmap(self.example(f"tasks-{tasks}"), tasks) for tasks in (200, 2000))
        yield Row("`rules eval`", self.ours(self.scratch, evaluate), "an empty process", empty)
        yield Row("`rules eval`, 1,000 rows", self.ours(many, evaluate), "100", self.ours(few, evaluate))
        yield Row("`classify`", self.ours(self.scratch, "classify --action audit"), "an empty process", empty)
        yield Row("`context`, the example", self.ours(self.example("example"), context), "an empty process", empty)
        yield Row("`context`, 2,000 tasks", self.ours(long, context), "200", self.ours(short, context))

    def layouts(self) -> Iterator[Row]:
        few, many = (trees.features(self.scratch / f"features-{count}", count) for count in (20, 200))
        for work, line in [
            ("`context --step`", "context --intent implement --task 7 --step T014 --bundle"),
            ("`context`, every feature's progress", "context --intent help"),
            ("`gate work`", "gate work --task 7 --before merge"),
        ]:
            yield Row(f"{work}, 200 features", self.ours(many, line), "20", self.ours(few, line))

    def carve(self) -> Iterator[Row]:
        root = self.scratch / "carved"
        for number in range(100):
            trees.write(root / f"s{number}/SKILL.md", trees.large_skill(f"s{number}"))
            self.ours(root, f"carve split s{number}" + "".join(f" --section 'Part {part}'" for part in range(1, 5))).seconds()
        trees.transcript(self.scratch / "run.jsonl", 200)
        files = " ".join(str(path.relative_to(root)) for path in sorted(root.rglob("*")) if path.is_file())
        yield Row("`carve check`, 100 skills", self.ours(root, "carve check"), "`cat`", Command(root, f"cat {files}"))
        reads = self.ours(root, "carve reads s0 --transcript ../run.jsonl")
        yield Row("`carve reads`, 200 MB", reads, "`cat`", Command(root, "cat ../run.jsonl"))

    def growth(self) -> Iterator[Row]:
        for unit, count, make, lines in growth.cases(self.real):
            few, many = (make(self.scratch / f"{unit}-{size}", size) for size in (count, 10 * count))
            for line in lines:
                yield Row(f"`{line}`, {10 * count:,} {unit}", self.ours(many, line), f"{count:,}", self.ours(few, line))

    def server_megabytes(self) -> list[float]:
        """What the MCP server holds after 100, 1,000 and 2,000 calls."""
        about = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        calls = [("select", {"phase": "review", "detect": True}), ("route", {"task": TASK}), ("check", {}), ("gate", {})]
        requests = [("tools/call", {"name": name, "arguments": arguments}) for name, arguments in calls]
        sizes: list[float] = []
        with subprocess.Popen([self.binary, "mcp"], cwd=self.example("served"), stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=1, text=True) as server:
            assert server.stdin and server.stdout
            for number, (method, params) in enumerate([("initialize", about), *requests * 500]):
                print(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}), file=server.stdin)
                assert "result" in json.loads(server.stdout.readline())
                if number in (100, 1000, 2000):
                    sizes.append(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(server.pid)])) / 1024)
        return sizes


def floor(root: Path) -> Command:
    return Command(root, "find . -name '*.md' -exec cat {} +")


def agnix() -> str:
    return shlex.quote(shutil.which("agnix") or "agnix")


def main(skills: Path, binary: Path, word: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(binary, Path(scratch), trees.real_skills(skills))
        groups: list[Callable[[], Iterator[Row]]] = [bench.check, bench.history, bench.select, bench.guidance, bench.route, bench.startup, bench.layouts, bench.carve, bench.growth]
        print("| Work | ms | Baseline | ms | Ratio | Peak MB |\n|---|--:|---|--:|--:|--:|")
        for row in (row for group in groups if word in group.__name__ for row in group()):
            print(row.measure(), flush=True)
        if word in "mcp":
            print("\n`mcp` after 100, 1,000 and 2,000 calls:", ", ".join(f"{size:.1f} MB" for size in bench.server_megabytes()))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3, 4):
        sys.exit(__doc__)
    given = sys.argv[1:] + ["target/release/skillrules", ""][len(sys.argv) - 2 :]
    main(Path(given[0]).resolve(), Path(given[1]).resolve(), given[2])

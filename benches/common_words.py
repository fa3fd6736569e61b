#!/usr/bin/env python3
"""Prints rules/common-words.txt: the stems that commit messages use most, the commonest first.

Usage: benches/common_words.py GIT_DIR...

It needs the Python package snowballstemmer. A stem ranks by the mean square root of its share of each
repository's subjects, so that one project's jargon cannot outrank a word that all of them use. Stems
that only the bodies of messages have follow, if the system's word list knows them, and serve to tell a
real word from a typo.
"""

import importlib
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

FROM_SUBJECTS = 1000
FEWEST_REPOSITORIES = 3
STEMMER = importlib.import_module("snowballstemmer").stemmer("english")


def shares(git_dir: str, part: str) -> dict[str, float]:
    log = subprocess.run(["git", "-C", git_dir, "log", "-z", "--no-merges", f"--format={part}"], capture_output=True, check=True)
    messages = log.stdout.decode(errors="replace").lower().split("\0")
    words = Counter(word for message in messages for word in set(re.findall(r"\b[a-z]{2,20}\b", message)))
    stems: Counter[str] = Counter()
    for word, count in words.items():
        stems[STEMMER.stemWord(word)] += count
    return {stem: count / len(messages) for stem, count in stems.items()}


def ranked(git_dirs: list[str], part: str) -> list[str]:
    weights: dict[str, list[float]] = {}
    for git_dir in git_dirs:
        for stem, share in shares(git_dir, part).items():
            weights.setdefault(stem, []).append(share**0.5)
    shared = [stem for stem, found in weights.items() if len(found) >= FEWEST_REPOSITORIES]
    return sorted(shared, key=lambda stem: (-sum(weights[stem]), stem))


if __name__ == "__main__":
    everyday = ranked(sys.argv[1:], "%s")[:FROM_SUBJECTS]
    spelt = {STEMMER.stemWord(word) for word in Path("/usr/share/dict/words").read_text().split() if word.islower()}
    others = [stem for stem in ranked(sys.argv[1:], "%B") if stem in spelt]
    print("\n".join(dict.fromkeys(everyday + others)))

#!/usr/bin/env bash
# Runs skillrules with the words of $ARGS. With the default words, a pull request is checked against its $BASE.
set -euo pipefail
# The words are split, and never expanded or run as shell code.
read -r -d '' -a words <<<"$ARGS" || true

if [[ -n "${BASE:-}" && "$ARGS" == "check --format github" ]]; then
    if git merge-base "$BASE" HEAD >/dev/null 2>&1; then
        words+=(--base "$BASE")
        # Broken rules stop `diff` too, and `check` is the one that says where they are broken.
        skillrules diff --base "$BASE" --format markdown >>"$GITHUB_STEP_SUMMARY" || true
    else
        echo "::notice::The checkout lacks the pull request's base, so every finding is reported. Check out with fetch-depth: 0."
    fi
fi
exec skillrules "${words[@]}"

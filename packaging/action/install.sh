#!/usr/bin/env bash
# Puts a release's binary on the PATH of a GitHub Actions job. action.yml sets REPOSITORY and VERSION.
set -euo pipefail

own_version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
version=${VERSION:-$own_version}
archive=skillrules-$RUNNER_OS-$RUNNER_ARCH.tar.gz
folder=$RUNNER_TEMP/skillrules

mkdir -p "$folder"
cd "$folder"
gh release download "v${version#v}" --repo "$REPOSITORY" --pattern "$archive*" --clobber
if [[ $RUNNER_OS == macOS ]]; then
    shasum --algorithm 256 --check "$archive.sha256"
else
    sha256sum --check "$archive.sha256"
fi
tar -xzf "$archive"
echo "$folder" >>"$GITHUB_PATH"

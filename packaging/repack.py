#!/usr/bin/env python3
"""Makes the npm packages and the Action's archives from the wheels, so that all ship one binary.

Usage: packaging/repack.py WHEELS OUT

It writes OUT/platforms/*.tgz and OUT/launcher/*.tgz for npm, and OUT/archives/ for a release.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
CRATE: dict[str, str] = tomllib.loads((REPOSITORY / "Cargo.toml").read_text("utf-8"))["package"]
NAME = CRATE["name"]


@dataclass(frozen=True)
class Platform:
    wheel: str
    # As Node.js names them.
    system: str
    cpu: str
    # `RUNNER_OS` and `RUNNER_ARCH` of GitHub Actions.
    runner: str

    @property
    def package(self) -> str:
        return f"{NAME}-{self.system}-{self.cpu}"

    @property
    def binary(self) -> str:
        return f"{NAME}.exe" if self.system == "win32" else NAME


PLATFORMS = [
    Platform("*linux*_x86_64.whl", "linux", "x64", "Linux-X64"),
    Platform("*linux*_aarch64.whl", "linux", "arm64", "Linux-ARM64"),
    Platform("*macosx*_x86_64.whl", "darwin", "x64", "macOS-X64"),
    Platform("*macosx*_arm64.whl", "darwin", "arm64", "macOS-ARM64"),
    Platform("*win_amd64.whl", "win32", "x64", "Windows-X64"),
]


def pack(folder: Path, fields: dict[str, object], out: Path) -> None:
    shared = {key: CRATE[key] for key in ("version", "description", "license")}
    # npm checks this against the workflow that publishes.
    if repository := os.environ.get("GITHUB_REPOSITORY"):
        shared["repository"] = f"github:{repository}"
    (folder / "package.json").write_text(json.dumps(fields | shared, indent=2) + "\n", "utf-8")
    shutil.copy(REPOSITORY / "LICENSE", folder)
    out.mkdir(parents=True, exist_ok=True)
    subprocess.run(["npm", "pack", "--silent", "--pack-destination", out], cwd=folder, check=True)


def repack(wheel: Path, platform: Platform, out: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(wheel) as contents:
        binary = Path(scratch, platform.binary)
        binary.write_bytes(contents.read(next(name for name in contents.namelist() if name.endswith(f"/scripts/{platform.binary}"))))
        binary.chmod(0o755)
        fields: dict[str, object] = {"name": platform.package, "os": [platform.system], "cpu": [platform.cpu], "preferUnplugged": True}
        if platform.system == "linux":
            fields["libc"] = ["glibc"]
        pack(binary.parent, fields, out / "platforms")

        archive = out / "archives" / f"{NAME}-{platform.runner}.tar.gz"
        archive.parent.mkdir(exist_ok=True)
        with tarfile.open(archive, "w:gz") as tar:
            for file in (binary, REPOSITORY / "LICENSE"):
                tar.add(file, file.name)
        Path(f"{archive}.sha256").write_text(f"{hashlib.sha256(archive.read_bytes()).hexdigest()}  {archive.name}\n", "utf-8")


def pack_launcher(out: Path) -> None:
    fields: dict[str, object] = {
        "name": NAME,
        "bin": {NAME: "launcher.js"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {platform.package: CRATE["version"] for platform in PLATFORMS},
    }
    with tempfile.TemporaryDirectory() as scratch:
        for file in ("packaging/npm/launcher.js", "README.md"):
            shutil.copy(REPOSITORY / file, scratch)
        pack(Path(scratch), fields, out / "launcher")


def main(wheels: Path, out: Path) -> None:
    found = sorted(wheels.glob(f"{NAME}-{CRATE['version']}-*.whl")) or sys.exit(f"{wheels} has no wheel of this version")
    for wheel in found:
        platform = next((own for own in PLATFORMS if fnmatch(wheel.name, own.wheel)), None)
        repack(wheel, platform or sys.exit(f"{wheel.name} is for no platform that this script lists"), out)
    pack_launcher(out)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve())

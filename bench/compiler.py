"""Compiling the sources under native/, with the same flags for every side."""

from __future__ import annotations

import functools
import hashlib
import json
import os
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from model import BenchError
from processes import run

NATIVE_DIR = Path(__file__).resolve().parent / "native"
COMPILER = shlex.split(os.environ.get("CXX", "c++"))
FLAGS = ("-std=c++17", "-O2", "-DNDEBUG", "-fPIC", "-fvisibility=hidden", "-Wall", "-Wextra")


@functools.cache
def compiler_version() -> str:
    return run([*COMPILER, "--version"]).splitlines()[0]


@dataclass(frozen=True)
class Target:
    output: Path
    sources: tuple[Path, ...]
    include_dirs: tuple[Path, ...]
    options: tuple[str, ...]

    def command(self) -> list[str]:
        includes = [f"-I{folder}" for folder in self.include_dirs]
        sources = map(str, self.sources)
        return [*COMPILER, *FLAGS, *includes, *sources, *self.options, "-o", str(self.output)]

    def fingerprint(self) -> str:
        """By content, as reinstalling a package renews the date of every header."""
        files = [*self.sources, *sorted(NATIVE_DIR.glob("*.h"))]
        for folder in self.include_dirs:
            files += sorted(path for path in folder.rglob("*") if path.is_file())
        digest = hashlib.sha256(json.dumps([compiler_version(), self.command()]).encode())
        for file in files:
            digest.update(os.fsencode(file) + hashlib.sha256(file.read_bytes()).digest())
        return digest.hexdigest()


def build(target: Target) -> Path:
    failure = _build_once(target)
    if failure is not None:
        raise BenchError(failure)
    return target.output


@functools.cache
def _build_once(target: Target) -> str | None:
    """Return why the build failed, if it did, so that no later case tries it again."""
    stamp = target.output.with_suffix(".fingerprint")
    fingerprint = target.fingerprint()
    if target.output.exists() and stamp.exists() and stamp.read_text() == fingerprint:
        return None
    print(f"building {target.output}", file=sys.stderr)
    stamp.unlink(missing_ok=True)
    try:
        run(target.command())
    except BenchError as error:
        if "benchmark.h: No such" in str(error) or "benchmark.h' file not found" in str(error):
            return "Google Benchmark is missing. On Debian or Ubuntu: apt install libbenchmark-dev"
        return str(error)
    stamp.write_text(fingerprint)
    return None

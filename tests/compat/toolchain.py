"""Builds sources against Ferrule or a release of Apache TVM FFI, and runs them on either."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = HERE.parents[1] / "build" / "apache-releases"

# The oldest, then one from each span between changes of the ABI. 0.1.13 has been withdrawn, but it
# alone allocates through the runtime's hook.
RELEASES = ["0.1.0", "0.1.7", "0.1.10", "0.1.12", "0.1.13", "0.1.13.post2", "0.1.16"]
NEWEST = RELEASES[-1]
# Its ModuleObj::GetFunction has a result of another size, under the same name.
ODD_MODULES = "0.1.13"


def patch_of(release: str) -> int:
    return 14 if release == "ferrule" else int(release.split(".")[2])


def output_of(*command: str | Path, env: dict[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(
        words, env={**os.environ, **(env or {})}, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, f"{' '.join(words)}: status {done.returncode}\n{done.stderr}"
    return done.stdout.strip()


@dataclass(frozen=True)
class Package:
    """A set of headers and the runtime that goes with it."""

    include: Path
    lib: Path

    def build(self, source: str, output: Path, *options: str, compiler: str = "g++") -> Path:
        """Make a library if `output` ends in .so, and else a program. Neither has an rpath."""
        kind = ["-shared", "-fPIC"] if output.suffix == ".so" else []
        inputs = [f"-I{self.include}", HERE / source, f"-L{self.lib}", "-ltvm_ffi", "-ldl"]
        output_of(compiler, "-std=c++17", *kind, *options, *inputs, "-o", output)
        return output

    def run(self, *command: str | Path, **env: str) -> str:
        return output_of(*command, env={"LD_LIBRARY_PATH": str(self.lib), **env})

    def run_python(self, script: str, *arguments: str | Path) -> str:
        """Run `script` where `import tvm_ffi` finds this package."""
        is_apache = CACHE in self.lib.parents
        env = {"PYTHONPATH": str(self.lib.parents[1])} if is_apache else {}
        return output_of(sys.executable, "-c", script, *arguments, env=env)


def find_ferrule() -> Package:
    """The installed package, or this checkout's headers and the runtime in FERRULE_LIB_DIR."""
    if "FERRULE_LIB_DIR" in os.environ:
        return Package(HERE.parents[1] / "include", Path(os.environ["FERRULE_LIB_DIR"]))
    config = output_of(sys.executable, "-m", "tvm_ffi.config", "--includedir", "--libdir")
    return Package(*map(Path, config.splitlines()))


def fetch_apache(release: str) -> Package:
    """Unpack the wheel into the cache. Raises CalledProcessError if pip cannot get it."""
    folder = CACHE / release
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            target = Path(scratch) / release
            pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--only-binary=:all:"]
            wheel = [f"--target={target}", f"apache-tvm-ffi=={release}"]
            subprocess.run(pip + wheel, capture_output=True, text=True, check=True)
            target.rename(folder)
    return Package(folder / "tvm_ffi" / "include", folder / "tvm_ffi" / "lib")

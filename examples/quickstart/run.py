"""Build the quick start, then call its kernel from C++, C and each framework."""

from __future__ import annotations

import argparse
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

SOURCE_DIR = Path(__file__).resolve().parent
FRAMEWORKS = ("numpy", "torch", "jax", "paddle")


def is_installed(module: str) -> bool:
    return importlib.util.find_spec(module) is not None


def parse_frameworks(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",") if name.strip()]
    for name in names:
        if name not in FRAMEWORKS:
            raise argparse.ArgumentTypeError(f"{name} is not one of {', '.join(FRAMEWORKS)}")
        if not is_installed(name):
            raise argparse.ArgumentTypeError(f"{name} is not installed")
    return names


def find_tool(name: str) -> str | None:
    # pip puts tools beside the interpreter, which is not on PATH until its environment is active.
    return shutil.which(name, path=os.path.dirname(sys.executable)) or shutil.which(name)


def run(*words: str | Path) -> str:
    """Return the command's output; if it fails, show all that it wrote and exit."""
    command = [str(word) for word in words]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{done.stdout}{done.stderr}{shlex.join(command)}: exit status {done.returncode}")
    return done.stdout.strip()


def build(build_dir: Path) -> None:
    cmake = find_tool("cmake")
    if cmake is None:
        sys.exit("CMake was not found. Install it with: python -m pip install cmake ninja")
    options = [
        f"-Dtvm_ffi_DIR={run(sys.executable, '-m', 'tvm_ffi.config', '--cmakedir')}",
        f"-DPython_EXECUTABLE={sys.executable}",
        "-DCMAKE_BUILD_TYPE=Release",
    ]
    ninja = find_tool("ninja")
    if ninja is not None:
        options += ["-GNinja", f"-DCMAKE_MAKE_PROGRAM={ninja}"]
    print(f"Building in {build_dir}", flush=True)
    run(cmake, "-S", SOURCE_DIR, "-B", build_dir, *options)
    run(cmake, "--build", build_dir)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--build-dir", type=Path, default=Path("build/quickstart"), help="default: %(default)s"
    )
    parser.add_argument(
        "--frameworks",
        type=parse_frameworks,
        default=[name for name in FRAMEWORKS if is_installed(name)],
        help=f"comma-separated, from {','.join(FRAMEWORKS)} (default: each one installed)",
    )
    arguments = parser.parse_args()
    build_dir = arguments.build_dir.resolve()

    build(build_dir)
    for program in ("load_cpp", "load_c"):
        print(run(build_dir / program, build_dir), flush=True)
    for name in arguments.frameworks:
        print(run(sys.executable, SOURCE_DIR / f"load_{name}.py", build_dir), flush=True)
    for name in FRAMEWORKS:
        if name not in arguments.frameworks:
            print(f"Left out {name}: {'not chosen' if is_installed(name) else 'not installed'}")


if __name__ == "__main__":
    main()

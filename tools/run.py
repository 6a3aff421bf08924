"""Run one of the project's jobs, in an environment of its own that is set up as needed."""

from __future__ import annotations

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import time
import venv
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / "bin" / "python"
BUILD = ROOT / "build"
WHEELS = BUILD / "dist"
CPP_BUILD = BUILD / "cpp"
CORES = os.cpu_count() or 1


def run(*words: str | Path) -> None:
    command = [str(word) for word in words]
    print("+", shlex.join(command)[:160], flush=True)
    if status := subprocess.run(command, cwd=ROOT, check=False).returncode:
        sys.exit(f"{Path(command[0]).name} failed with status {status}")


def output(*words: str | Path) -> str:
    return subprocess.check_output(words, cwd=ROOT, text=True)


def pip(*words: str | Path) -> None:
    run(PYTHON, "-m", "pip", "--disable-pip-version-check", "--quiet", *words)


def install(*groups: str) -> None:
    """Install groups of pyproject.toml's requirements, and put their programs on PATH."""
    if not (ENVIRONMENT / "bin" / "pip").exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=True)
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ['PATH']}"
    pip("install", "pip>=25.1")
    # The frameworks are slow to byte-compile, and most of their files are never imported.
    pip("install", "--no-compile", *(f"--group={group}" for group in ("build", *groups)))


def install_ferrule() -> Path:
    """Build the wheel, reusing what is unchanged, and install it."""
    shutil.rmtree(WHEELS, ignore_errors=True)
    folder = f"--config-settings=build-dir={BUILD / 'wheel'}"
    pip("wheel", "--no-deps", "--no-build-isolation", folder, "--wheel-dir", WHEELS, ROOT)
    (wheel,) = WHEELS.glob("*.whl")
    pip("install", "--force-reinstall", wheel)
    return wheel


def configure_cpp() -> None:
    options = ("FERRULE_TESTS", "FERRULE_PYTHON", "FERRULE_WERROR", "CMAKE_EXPORT_COMPILE_COMMANDS")
    flags = [f"-D{option}=ON" for option in options]
    # The wheel is the optimised build. This one should compile quickly.
    flags += ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=", "--log-level=WARNING"]
    run("cmake", "-S", ROOT, "-B", CPP_BUILD, "-GNinja", f"-DPython_EXECUTABLE={PYTHON}", *flags)


def quickstart(arguments: Sequence[str]) -> None:
    """Build the quick start, and call it from C++, C and the four frameworks."""
    install("frameworks")
    install_ferrule()
    run(PYTHON, "examples/quickstart/run.py", *arguments)


def test(arguments: Sequence[str]) -> None:
    """Run all the tests or, given arguments for pytest, only that."""
    install("test")
    os.environ["FERRULE_WHEEL"] = str(install_ferrule())
    if not arguments:
        configure_cpp()
        run("cmake", "--build", CPP_BUILD, "--", "--quiet")
        run("ctest", "--test-dir", CPP_BUILD, "--output-on-failure", f"--parallel={CORES}")
    workers = f"--numprocesses={min(CORES, 4)}"
    run(PYTHON, "-m", "pytest", *(arguments or ("--quiet", workers, "--dist=loadfile")))


def tracked(*patterns: str) -> list[str]:
    return output("git", "ls-files", "-z", "--", *patterns).split("\0")[:-1]


def unbuilt_flags() -> list[str]:
    """For what CMake does not build, such as the examples and the tests' kernels."""
    script = (
        "import nanobind, pybind11, sysconfig; print(nanobind.include_dir()); "
        "print(pybind11.get_include()); print(sysconfig.get_path('include'))"
    )
    folders = [*output(PYTHON, "-c", script).splitlines(), "/usr/include/opencv4"]
    macros = ["-DVARIANT=1", '-DPEER="peer"', "-DPEER_PATCH=14"]
    return ["-Iinclude", *macros, *(f"-isystem{folder}" for folder in folders)]


def tidy(source: str, flags: Sequence[str]) -> str:
    """What clang-tidy has against one file."""
    command = ["clang-tidy", "--quiet", source]
    if source.startswith(("src/", "tests/cpp/")):
        # g++ keeps backtrace.h among its own headers. Compiler warnings are the build's business.
        private = output("c++", "-print-file-name=include").strip()
        command += [f"-p={CPP_BUILD}", f"--extra-arg=-idirafter{private}", "--extra-arg=-Wno-error"]
    else:
        command += ["--", "-std=c11" if source.endswith(".c") else "-std=c++17", *flags]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    return result.stdout + result.stderr if result.returncode else ""


def lint(arguments: Sequence[str]) -> None:
    """Run ruff, mypy, clang-format and clang-tidy."""
    install("lint")
    run("ruff", "check")
    run("ruff", "format", "--check")
    run("mypy")
    run("clang-format", "--dry-run", "--Werror", *tracked("*.h", "*.c", "*.cc", "*.cu"))
    configure_cpp()
    sources = arguments or tracked("*.c", "*.cc")
    print(f"+ clang-tidy on {len(sources)} files", flush=True)
    with ThreadPoolExecutor(CORES) as pool:
        if findings := "".join(pool.map(tidy, sources, repeat(unbuilt_flags()))):
            sys.exit(findings)


def bench(arguments: Sequence[str]) -> None:
    """Time Ferrule beside Apache TVM FFI, nanobind and pybind11."""
    install("frameworks", "binders")
    install_ferrule()
    run(PYTHON, "bench/run.py", *arguments)


def clients(arguments: Sequence[str]) -> None:
    """Run published client libraries on Ferrule and on Apache's runtime."""
    install("frameworks")
    run(PYTHON, "tests/clients/run.py", "--wheel", install_ferrule(), *arguments)


JOBS: dict[str, Callable[[Sequence[str]], None]] = {
    job.__name__: job for job in (quickstart, test, lint, bench, clients)
}


def main() -> None:
    listing = "\n".join(f"  {name:<12}{job.__doc__}" for name, job in JOBS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="jobs:\n" + listing,
        formatter_class=argparse.RawTextHelpFormatter,
    )
    parser.add_argument("job", choices=JOBS)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on to the job")
    options = parser.parse_args()
    start = time.monotonic()
    JOBS[options.job](options.arguments)
    print(f"{options.job}: done in {time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    main()

"""The things compared: each has its own environment, worker and build of the kernels."""

from __future__ import annotations

import functools
import importlib.util
import os
import sys
import sysconfig
import venv
from abc import ABC, abstractmethod
from pathlib import Path

from compiler import NATIVE_DIR, Target
from model import BenchError
from packages import Package
from processes import WorkerProcess, run

BENCH_DIR = Path(__file__).resolve().parent


class Side(ABC):
    """An empty virtual environment, with links to one tvm_ffi package at most.

    The frameworks come from the running interpreter's path, so the same builds serve every side.
    Its .pth files do not, so an editable install of Ferrule cannot take over Apache's imports.
    """

    def __init__(self, folder: Path, package: Package | None = None) -> None:
        self.folder = folder
        environment = folder / "env"
        venv.create(environment, clear=True, symlinks=True)
        self.python = environment / "bin" / "python"
        self.site_packages = next(environment.glob("lib/python*/site-packages"))
        command = [self.python, BENCH_DIR / "worker.py"]
        if package is not None:
            command.append(package.init_file)
            for name, entry in {entry.name: entry for entry in package.entries}.items():
                (self.site_packages / name).symlink_to(entry)
        self.worker = WorkerProcess(command, self.env(with_frameworks=True), folder / "worker.log")

    def env(self, with_frameworks: bool) -> dict[str, str]:
        # Both implementations run with their defaults, on their own runtime.
        env = {k: v for k, v in os.environ.items() if not k.startswith(("TVM_", "PYTHON"))}
        env["TVM_FFI_CACHE_DIR"] = str(self.folder / "cache")
        env["PYTHONHASHSEED"] = "0"  # The same dict collisions on every side.
        if with_frameworks:
            env["PYTHONPATH"] = os.pathsep.join([str(self.site_packages), *sys.path[1:]])
        return env

    @abstractmethod
    def library(self, source: str) -> Target:
        """What holds this side's version of the kernels in native/SOURCE.cc."""


class Implementation(Side):
    """Ferrule or Apache."""

    def __init__(self, folder: Path, package: Package) -> None:
        super().__init__(folder, package)
        self.package = package

    @functools.cached_property
    def _config(self) -> list[str]:
        # Single paths, since --cxxflags cannot be split if a folder's name has a space.
        options = ["--includedir", "--dlpack-includedir", "--libdir"]
        command = [str(self.python), "-m", "tvm_ffi.config", *options]
        return run(command, self.env(with_frameworks=False)).splitlines()

    @property
    def include_dirs(self) -> tuple[Path, ...]:
        return tuple(map(Path, dict.fromkeys(self._config[:2])))

    def _target(self, source: str, output: str, *options: str) -> Target:
        library_dir = self._config[2]
        runtime = (f"-L{library_dir}", f"-Wl,-rpath,{library_dir}", "-ltvm_ffi")
        sources = (NATIVE_DIR / f"{source}.cc",)
        return Target(self.folder / output, sources, self.include_dirs, (*runtime, *options))

    def library(self, source: str) -> Target:
        return self._target(source, f"{source}.so", "-shared")

    def benchmark_program(self, source: str) -> Target:
        return self._target(source, source, "-lbenchmark", "-pthread")


class Extension(Side):
    """A side whose kernels are all in one Python extension module."""

    def _module(
        self,
        name: str,
        include_dirs: tuple[Path, ...],
        sources: tuple[Path, ...] = (),
        options: tuple[str, ...] = (),
    ) -> Target:
        return Target(
            self.folder / f"{name}.so",
            (NATIVE_DIR / f"{name}.cc", *sources),
            (*include_dirs, Path(sysconfig.get_path("include"))),
            ("-shared", *options),
        )


class Nanobind(Extension):
    def library(self, source: str) -> Target:
        root = _package_dir("nanobind")
        return self._module(
            "nanobind_calls",
            (root / "include", root / "ext/robin_map/include"),
            (root / "src/nb_combined.cpp",),
            ("-fno-strict-aliasing", "-DNB_COMPACT_ASSERTIONS"),  # As its own release builds do.
        )


class Pybind11(Extension):
    def library(self, source: str) -> Target:
        return self._module("pybind11_calls", (_package_dir("pybind11") / "include",))


class Floor(Extension):
    def __init__(self, folder: Path, dlpack_provider: Implementation) -> None:
        super().__init__(folder)
        self.dlpack_provider = dlpack_provider

    def library(self, source: str) -> Target:
        return self._module("floor_calls", self.dlpack_provider.include_dirs)


def _package_dir(name: str) -> Path:
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        raise BenchError(f"{name} is missing. Install it with: python -m pip install {name}")
    return Path(spec.origin).parent

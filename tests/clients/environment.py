"""A virtual environment for one client."""

from __future__ import annotations

import base64
import hashlib
import importlib.util
import os
import subprocess
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

# What an environment must not borrow from the one that runs this: either implementation.
NOT_BORROWED = ("*tvm_ffi*", "*ferrule*", "*.pth", "__pycache__")


class ClientError(Exception):
    """A step of a client's run went wrong."""


class Environment:
    """A fresh environment that borrows the running one's packages, since torch is gigabytes."""

    def __init__(self, folder: Path, variables: dict[str, str], private: str) -> None:
        self.folder = folder
        self.log = folder / "log.txt"
        root = folder / "env"
        has_pip = importlib.util.find_spec("pip") is not None
        venv.create(root, clear=True, symlinks=True, with_pip=not has_pip)
        self.log.write_text("")
        self._python = root / "bin" / "python"
        # Clients number some of their tests in the order of a set.
        self._variables = {**os.environ, "PYTHONHASHSEED": "0", **variables}
        self._variables.pop("PYTHONPATH", None)
        self.packages = next(root.glob("lib/python*/site-packages"))

        borrowed = root / "borrowed"
        borrowed.mkdir()
        for entry in Path(sysconfig.get_path("platlib")).iterdir():
            if not any(entry.match(pattern) for pattern in (*NOT_BORROWED, f"{private}*")):
                (borrowed / entry.name).symlink_to(entry)
        (self.packages / "borrowed.pth").write_text(f"{borrowed}\n")

    def python(self, *arguments: str | Path, cwd: Path | None = None, ok: int = 0) -> str:
        """Runs Python and returns what it printed. The exit status may be anything up to `ok`."""
        command = [str(self._python), *map(str, arguments)]
        with self.log.open("a+") as log:
            print("$", *command, file=log, flush=True)
            start = log.tell()
            status = subprocess.call(
                command, stdout=log, stderr=log, cwd=cwd or self.folder, env=self._variables
            )
            log.seek(start)
            output = log.read()
        if not 0 <= status <= ok:
            raise ClientError(f"`{' '.join(command)}` ended with {status}:\n{output[-3000:]}")
        return output

    def pip(self, *arguments: str | Path) -> None:
        self.python("-m", "pip", *arguments)

    def install(self, *requirements: str) -> None:
        self.pip("install", "--no-compile", "--only-binary=:all:", *requirements)

    def broken_requirements(self) -> set[str]:
        lines = self.python("-m", "pip", "check", ok=1).splitlines()
        return set(lines) - {"No broken requirements found."}

    def distribution(self, name: str) -> metadata.Distribution:
        found = list(metadata.distributions(name=name, path=[str(self.packages)]))
        if len(found) != 1:
            raise ClientError(f"{name} is installed {len(found)} times")
        return found[0]

    def require_sole_owner(self, name: str, package: str) -> None:
        """Raises unless the package holds the distribution's files, intact, and no more."""
        recorded = {
            Path(str(file.locate())).resolve(): file.hash
            for file in self.distribution(name).files or ()
        }
        for path, digest in recorded.items():
            if digest is not None and not (path.is_file() and _digest(path) == digest.value):
                raise ClientError(f"{path} is no longer as {name} installed it")
        for path in (self.packages / package).resolve().rglob("*"):
            if path.is_file() and path.suffix != ".pyc" and path not in recorded:
                raise ClientError(f"{path} does not belong to {name}")


def _digest(path: Path) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(path.read_bytes()).digest()).decode().rstrip("=")

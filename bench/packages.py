"""Finding Ferrule, and installing Apache's release."""

from __future__ import annotations

import importlib.util
import re
import shutil
import sys
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from model import BenchError
from processes import run

FERRULE_DISTRIBUTION = "ferrule-ffi"
APACHE_DISTRIBUTION = "apache-tvm-ffi"


@dataclass(frozen=True)
class Package:
    """One implementation of tvm_ffi."""

    label: str
    init_file: Path
    entries: frozenset[Path]  # What an environment needs in its site-packages to import it.


def installed_ferrule() -> Package:
    distribution = _find_distribution(FERRULE_DISTRIBUTION, sys.path)
    spec = importlib.util.find_spec("tvm_ffi")
    if distribution is None or spec is None or spec.origin is None:
        raise BenchError(f"{sys.executable} has no Ferrule: install it, or pass --ferrule-path")
    return Package(_label(distribution), Path(spec.origin), _entries(distribution, sys.path))


def package_in(folder: Path) -> Package:
    """The tvm_ffi in a folder, labelled as what it is, whichever side it is to stand for."""
    init_file = folder / "tvm_ffi" / "__init__.py"
    if not init_file.is_file():
        raise BenchError(f"{folder} holds no tvm_ffi package")
    for name in (FERRULE_DISTRIBUTION, APACHE_DISTRIBUTION):
        distribution = _find_distribution(name, [str(folder)])
        if distribution is not None:
            entries = _entries(distribution, [str(folder), *sys.path])
            return Package(_label(distribution), init_file, entries)
    return Package(f"the tvm_ffi in {folder}", init_file, frozenset([init_file.parent]))


def install_apache(folder: Path) -> None:
    # Installing afresh leaves nothing of an older release; a failure leaves the last one in place.
    staging = folder.with_suffix(".new")
    shutil.rmtree(staging, ignore_errors=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:"]
    run([*pip, "--target", str(staging), APACHE_DISTRIBUTION])
    shutil.rmtree(folder, ignore_errors=True)
    staging.rename(folder)


def _find_distribution(name: str, path: list[str]) -> metadata.Distribution | None:
    return next(iter(metadata.distributions(name=name, path=path)), None)


def _label(distribution: metadata.Distribution) -> str:
    return f"{distribution.metadata['Name']} {distribution.version}"


def _entries(distribution: metadata.Distribution, path: list[str]) -> frozenset[Path]:
    """The top-level files and folders of a distribution and of those that it always requires."""
    names = {file.parts[0] for file in distribution.files or ()} - {"..", "__pycache__"}
    entries = frozenset(Path(str(distribution.locate_file(name))) for name in names)
    for requirement in distribution.requires or ():
        if "extra" not in requirement.partition(";")[2]:
            required = _find_distribution(re.split(r"[^\w.-]", requirement)[0], path)
            if required is not None:
                entries |= _entries(required, path)
    return entries

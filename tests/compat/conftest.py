from __future__ import annotations

import functools
import subprocess
from typing import Callable

import pytest
from toolchain import NEWEST, Package, fetch_apache, find_ferrule, patch_of


@pytest.fixture(scope="session")
def package(require) -> Callable[[str], Package]:
    """Gives the package of "ferrule", or of a release of Apache's."""

    @functools.cache
    def find(name: str) -> Package | str:
        try:
            return find_ferrule() if name == "ferrule" else fetch_apache(name)
        except subprocess.CalledProcessError as error:
            return f"pip cannot fetch apache-tvm-ffi {name}: {error.stderr.strip()}"

    def get(name: str) -> Package:
        found = find(name)
        require(isinstance(found, Package), str(found))
        return found

    return get


@pytest.fixture(params=["ferrule", NEWEST], ids=lambda name: f"on-{name}")
def runtime(request, package) -> Package:
    return package(request.param)


@pytest.fixture(scope="session")
def peer(package, tmp_path_factory):
    """Gives peer.cc as built with a package's headers, with default visibility."""
    folder = tmp_path_factory.mktemp("peers")

    @functools.cache
    def build(release: str, level: str):
        name = f"{release}{level}"
        options = [level, f'-DPEER="{name}"', f"-DPEER_PATCH={patch_of(release)}"]
        return package(release).build("peer.cc", folder / f"{name}.so", *options)

    return build

"""Libraries built with Apache's headers and with ours, in one process, on either runtime."""

from __future__ import annotations

import shutil

import pytest
from toolchain import NEWEST, ODD_MODULES, RELEASES, output_of, patch_of

# Each scenario of peer_driver.cc, and the first release that has what it needs.
SCENARIOS = {
    "array": 0,
    "map": 0,
    "errors": 0,
    "modules": 0,
    "tensors": 0,
    "classes": 0,
    "list": 9,
    "dict": 9,
    "constructors": 10,
    "their_key_hooks": 9,
    "our_key_hooks": 9,
    "big_ints": 9,
}
# The runtimes of Apache's that are tested, and what each cannot do: the first has no BigInt, and
# the second expects raw key hooks of another signature.
THEIR_GAPS = {"0.1.13.post2": "big_ints", NEWEST: "our_key_hooks"}
LEVELS = ["-O0", "-O2"]
# glibc then fills freed memory, so that a use of it shows.
POISON = {"MALLOC_PERTURB_": "165", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}


def applies(scenario: str, release: str) -> bool:
    if (scenario, release) == ("modules", ODD_MODULES):
        return False
    return patch_of(release) >= SCENARIOS[scenario]


def cases(releases: list[str]) -> list[tuple[str, str]]:
    return [(r, scenario) for r in releases for scenario in SCENARIOS if applies(scenario, r)]


def can_lend(release: str, scenario: str) -> bool:
    # These use Optional<int64_t>, whose members had the same names and another layout.
    return patch_of(release) >= 13 or scenario not in ("classes", "constructors")


@pytest.fixture(scope="session")
def driver(package, tmp_path_factory):
    output = tmp_path_factory.mktemp("driver") / "peer_driver"
    return package("ferrule").build("peer_driver.cc", output, "-O1", "-Wall", "-Wextra", "-Werror")


@pytest.mark.parametrize("levels", [LEVELS, LEVELS[::-1]], ids="".join)
@pytest.mark.parametrize(("release", "scenario"), cases(RELEASES))
def test_their_library_on_our_runtime(package, driver, peer, release, scenario, levels):
    libraries = [peer(release, levels[0]), peer("ferrule", levels[1])]
    package("ferrule").run(driver, scenario, *libraries, **POISON)


@pytest.mark.parametrize("levels", [LEVELS, LEVELS[::-1]], ids="".join)
@pytest.mark.parametrize(
    ("release", "scenario"), [c for c in cases(list(THEIR_GAPS)) if c not in THEIR_GAPS.items()]
)
def test_our_library_on_their_runtime(package, driver, peer, release, scenario, levels):
    libraries = [peer(release, levels[0]), peer("ferrule", levels[1])]
    package(release).run(driver, scenario, *libraries, **POISON)


@pytest.mark.parametrize("first", [0, 1], ids=["theirs-first", "ours-first"])
@pytest.mark.parametrize(("release", "scenario"), [c for c in cases(RELEASES) if can_lend(*c)])
def test_one_library_lends_its_inline_functions(package, driver, peer, release, scenario, first):
    """Unoptimised libraries export their inline functions, and the first in global scope wins."""
    libraries = [peer(release, "-O0"), peer("ferrule", "-O0")]
    package("ferrule").run(driver, scenario, *libraries, LD_PRELOAD=str(libraries[first]), **POISON)


@pytest.mark.parametrize("release", RELEASES)
def test_a_duplicate_registration_makes_the_load_raise(package, driver, peer, release, tmp_path):
    library = peer(release, "-O2")
    message = package("ferrule").run(driver, "duplicate", library, shutil.copy(library, tmp_path))
    assert f"peer.{release}-O2" in message
    assert "already registered" in message


def test_both_runtimes_export_the_same_c_functions(package):
    def c_functions(name: str) -> set[str]:
        symbols = output_of("nm", "-D", "--defined-only", package(name).lib / "libtvm_ffi.so")
        return {word for word in symbols.split() if word.startswith("TVMFFI")}

    assert "TVMFFIFunctionCall" in c_functions("ferrule")
    assert c_functions("ferrule") == c_functions(NEWEST)

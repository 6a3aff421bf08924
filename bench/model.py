"""The kinds of case, and what measuring one gives."""

from __future__ import annotations

from dataclasses import dataclass, field

FERRULE = "Ferrule"
APACHE = "Apache"
NANOBIND = "nanobind"
PYBIND11 = "pybind11"
FLOOR = "floor"
IMPLEMENTATIONS = (FERRULE, APACHE)


class BenchError(Exception):
    """A step failed, for a reason that the message gives in full."""


class RefusedError(BenchError):
    """The side raised an exception for the case's input."""


@dataclass(frozen=True)
class Case:
    name: str
    goal: float | None = None  # The least that Apache's figure over Ferrule's may be.
    limit: float | None = None  # What Ferrule's own figure must stay under.
    unit: str = "s"  # Seconds, or "B" for bytes.
    peers: tuple[str, ...] = ()  # The sides that run it besides Ferrule and Apache.
    refusable: bool = False  # Whether sides other than Ferrule may refuse the input.


@dataclass(frozen=True)
class Call(Case):
    """A Python expression, timed in the workers.

    The code sees the names of fixtures.py and `lib`, the side's build of `source`.
    """

    source: str = "calls"
    setup: str = ""
    expression: str = ""
    check: str = ""  # Must be true of `result`, the expression's value.
    operations: int = 1  # The time is divided by this.


@dataclass(frozen=True)
class Growth(Call):
    """The resident memory that many evaluations of the expression add."""

    unit: str = "B"
    calls: int = 1_000_000


@dataclass(frozen=True)
class FreshProcess(Case):
    """A measurement of probe.py."""

    probe: str = ""
    with_frameworks: bool = False


@dataclass(frozen=True)
class Compilation(Case):
    source: str = ""


@dataclass(frozen=True)
class GoogleBenchmark(Case):
    """A benchmark of native/containers.cc."""

    benchmark: str = ""


@dataclass
class Result:
    """By side: the best figure, or why there is none."""

    case: Case
    figures: dict[str, float] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

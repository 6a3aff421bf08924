"""Measuring a case on every side that can run it: interleaved, round by round, keeping the best."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from compiler import build
from model import (
    FERRULE,
    IMPLEMENTATIONS,
    BenchError,
    Call,
    Case,
    Compilation,
    FreshProcess,
    GoogleBenchmark,
    Growth,
    RefusedError,
    Result,
)
from processes import run
from sides import BENCH_DIR, Implementation, Side

Sampler = Callable[[], float]

# Short, so that some rounds escape every interruption.
ROUND_SECONDS = 0.002


@dataclass(frozen=True)
class Effort:
    """A case gets `max_rounds`, but stops after `min_rounds` once it has used `seconds`."""

    min_rounds: int
    max_rounds: int
    seconds: float


FULL = Effort(min_rounds=7, max_rounds=60, seconds=1.0)
QUICK = Effort(min_rounds=1, max_rounds=5, seconds=0.1)


def measure(case: Case, sides: dict[str, Side], effort: Effort) -> Result:
    result = Result(case)
    samplers: dict[str, Sampler] = {}

    def drop(name: str, error: BenchError) -> None:
        refused = isinstance(error, RefusedError) and case.refusable and name != FERRULE
        (result.refusals if refused else result.failures)[name] = str(error)
        result.figures.pop(name, None)
        samplers.pop(name, None)

    for name in (*IMPLEMENTATIONS, *case.peers):
        try:
            samplers[name] = _sampler(case, sides[name])
        except BenchError as error:
            drop(name, error)

    deadline = time.monotonic() + effort.seconds
    # Memory gets one round: a second would reuse what the first had added.
    for index in range(effort.max_rounds if case.unit == "s" else 1):
        if index >= effort.min_rounds and time.monotonic() > deadline:
            break
        # Alternating the order keeps any side from always going first.
        for name in list(samplers)[:: -1 if index % 2 else 1]:
            try:
                figure = samplers[name]()
            except BenchError as error:
                drop(name, error)
            else:
                result.figures[name] = min(figure, result.figures.get(name, figure))
    return result


def _sampler(case: Case, side: Side) -> Sampler:
    if isinstance(case, Call):
        return _call_sampler(case, side)
    assert isinstance(side, Implementation), f"{case.name} cannot have peers"
    if isinstance(case, FreshProcess):
        return _fresh_process_sampler(case, side)
    if isinstance(case, Compilation):
        return _compilation_sampler(case, side)
    assert isinstance(case, GoogleBenchmark)
    return _google_benchmark_sampler(case, side)


def _call_sampler(case: Call, side: Side) -> Sampler:
    request = side.worker.request
    library = build(side.library(case.source))
    request("prepare", str(library), case.setup, case.expression, case.check)
    if isinstance(case, Growth):
        return lambda: request("growth", case.calls)
    count = 1
    # Twice, or one interruption would leave a count too small to time.
    while any(request("time", count) < ROUND_SECONDS for _ in range(2)):
        count *= 2
    return lambda: request("time", count) / (count * case.operations)


def _fresh_process_sampler(case: FreshProcess, side: Implementation) -> Sampler:
    frameworks = "with-frameworks" if case.with_frameworks else "no-framework"
    command: list[str | Path] = [side.python, BENCH_DIR / "probe.py", case.probe]
    command += [side.package.init_file, frameworks]
    if case.probe == "first-error":
        command.append(build(side.library("calls")))

    def sample() -> float:
        return float(run(command, side.env(case.with_frameworks)).splitlines()[-1])

    sample()  # Warms the byte-code caches.
    return sample


def _compilation_sampler(case: Compilation, side: Implementation) -> Sampler:
    # Another output, as a worker may have the usual one loaded.
    target = replace(side.library(case.source), output=side.folder / "timed.so")
    env = {**side.env(with_frameworks=False), "CCACHE_DISABLE": "1"}

    def sample() -> float:
        start = time.perf_counter()
        run(target.command(), env)
        return time.perf_counter() - start

    return sample


def _google_benchmark_sampler(case: GoogleBenchmark, side: Implementation) -> Sampler:
    command = [
        str(build(side.benchmark_program("containers"))),
        f"--benchmark_filter=^{case.benchmark}$",
        f"--benchmark_min_time={ROUND_SECONDS}",
        "--benchmark_format=json",
    ]

    def sample() -> float:
        (report,) = json.loads(run(command, side.env(with_frameworks=False)))["benchmarks"]
        if report.get("error_occurred"):
            raise BenchError(report["error_message"])
        return float(report["real_time"]) * 1e-9

    return sample

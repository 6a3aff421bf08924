"""Judging results against their goals, and writing them as Markdown and JSON."""

from __future__ import annotations

import math
import platform
from importlib import metadata
from pathlib import Path

from compiler import compiler_version
from model import APACHE, FERRULE, FLOOR, NANOBIND, PYBIND11, Result

PACKAGES = ("torch", "numpy", "jax", "paddlepaddle", "ml_dtypes", "nanobind", "pybind11")
COLUMNS = ("case", FERRULE, APACHE, "ratio", "goal", "met", NANOBIND, PYBIND11, FLOOR)
FLOOR_MARGIN = 1.15
NEAR_FLOOR = "near floor"


def describe_setting(ferrule: str, apache: str) -> dict[str, str]:
    setting = {
        "CPU": _cpu_name(),
        "Python": platform.python_version(),
        "compiler": compiler_version(),
        FERRULE: ferrule,
        APACHE: apache,
    }
    for name in PACKAGES:
        try:
            setting[name] = metadata.version(name)
        except metadata.PackageNotFoundError:
            setting[name] = "not installed"
    return setting


def _cpu_name() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


def ratio(result: Result) -> float | None:
    """Apache's time over Ferrule's."""
    figures = result.figures
    if result.case.unit != "s" or FERRULE not in figures or APACHE not in figures:
        return None
    return figures[APACHE] / figures[FERRULE]


def verdict(result: Result) -> str:
    """Empty if there is no goal, or no figure to judge."""
    case, figures, speedup = result.case, result.figures, ratio(result)
    if case.limit is not None and FERRULE in figures:
        return "yes" if figures[FERRULE] < case.limit else "no"
    if case.goal is None or speedup is None:
        return ""
    if speedup >= case.goal:
        return "yes"
    out_of_reach = FLOOR in figures and figures[APACHE] / figures[FLOOR] < case.goal
    if out_of_reach and figures[FERRULE] <= FLOOR_MARGIN * figures[FLOOR]:
        return NEAR_FLOOR
    return "no"


def _quantity(value: float, unit: str) -> str:
    if unit == "B":
        return f"{value / 1e6:.2f} MB"
    scales = ((1.0, "s"), (1e-3, "ms"), (1e-6, "µs"))
    scale, name = next((pair for pair in scales if value >= pair[0]), (1e-9, "ns"))
    scaled = value / scale
    return f"{scaled:.{0 if scaled >= 100 else 1 if scaled >= 10 else 2}f} {name}"


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def heading(setting: dict[str, str]) -> str:
    description = "; ".join(f"{name}: {value}" for name, value in setting.items())
    return "\n".join([description, "", _line(list(COLUMNS)), "|---" + "|--:" * 8 + "|"])


def row(result: Result) -> str:
    case, speedup = result.case, ratio(result)
    cells = {side: _quantity(figure, case.unit) for side, figure in result.figures.items()}
    cells.update(dict.fromkeys(result.failures, "failed"), case=case.name, met=verdict(result))
    if speedup is not None:
        # Rounded down, so that a ratio just short of its goal does not read as the goal.
        cells["ratio"] = f"{math.floor(speedup * 100) / 100:.2f}x"
    if case.goal is not None:
        cells["goal"] = f"{case.goal:g}x"
    if case.limit is not None:
        cells["goal"] = f"under {_quantity(case.limit, case.unit)}"
    return _line([cells.get(column, "") for column in COLUMNS])


def summary(results: list[Result]) -> str:
    verdicts = [text for text in map(verdict, results) if text]
    text = (
        f"Goals met: {verdicts.count('yes')} of {len(verdicts)} judged. The ratio is Apache's time"
        " over Ferrule's. An empty cell is a case that the side refuses or does not run."
    )
    if NEAR_FLOOR in verdicts:
        text += (
            f' "{NEAR_FLOOR}" ({verdicts.count(NEAR_FLOOR)}): even the floor misses the goal, and'
            f" Ferrule is within {FLOOR_MARGIN - 1:.0%} of the floor."
        )
    return text


def failures(results: list[Result]) -> list[str]:
    """One text for each distinct failure, as one broken build fails many cases."""
    cases: dict[tuple[str, str], list[str]] = {}
    for result in results:
        for failure in result.failures.items():
            cases.setdefault(failure, []).append(result.case.name)
    return [
        f"{side} failed {len(names)} case(s), first '{names[0]}':\n{message}"
        for (side, message), names in cases.items()
    ]


def as_json(result: Result) -> dict[str, object]:
    return {
        "case": result.case.name,
        "unit": result.case.unit,
        "figures": result.figures,
        "ratio": ratio(result),
        "goal": result.case.goal,
        "limit": result.case.limit,
        "met": verdict(result) or None,
        "refusals": result.refusals,
        "failures": result.failures,
    }

"""Time Ferrule against Apache TVM FFI's current release, nanobind and pybind11, on Linux.

Prints a Markdown table. The exit status is non-zero if anything fails to build, run or give the
right result; a missed goal only shows in the table. CXX chooses the compiler.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
from pathlib import Path

import report
from cases import GROUPS
from measure import FULL, QUICK, measure
from model import APACHE, FERRULE, FLOOR, NANOBIND, PYBIND11, BenchError, Case
from packages import Package, install_apache, installed_ferrule, package_in
from sides import BENCH_DIR, Floor, Implementation, Nanobind, Pybind11, Side


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "-k",
        "--filter",
        action="append",
        metavar="TEXT",
        help="only cases whose name contains TEXT, in any letter case; may be repeated",
    )
    add("--group", action="append", choices=GROUPS, help="only this group; may be repeated")
    add("--list", action="store_true", help="name the chosen cases without running them")
    add("--quick", action="store_true", help="fewer rounds, so noisier figures")
    add("--json", type=Path, metavar="FILE", help="also save the results as JSON")
    add("--offline", action="store_true", help="use the Apache release of the last run")
    add(
        "--ferrule-path",
        type=Path,
        metavar="DIR",
        help="time the tvm_ffi package in DIR in place of the installed Ferrule",
    )
    add(
        "--build-dir",
        type=Path,
        default=BENCH_DIR.parent / "build" / "bench",
        metavar="DIR",
        help="default: build/bench in the checkout",
    )
    return parser.parse_args()


def choose_cases(groups: list[str] | None, filters: list[str] | None) -> list[Case]:
    cases = [
        case
        for group, members in GROUPS.items()
        if groups is None or group in groups
        for case in members
        if filters is None or any(text.lower() in case.name.lower() for text in filters)
    ]
    if not cases:
        raise BenchError("no case matches; --list names them all")
    return cases


def make_sides(build_dir: Path, ferrule: Package, apache: Package) -> dict[str, Side]:
    apache_side = Implementation(build_dir / "apache", apache)
    return {
        FERRULE: Implementation(build_dir / "ferrule", ferrule),
        APACHE: apache_side,
        NANOBIND: Nanobind(build_dir / "nanobind"),
        PYBIND11: Pybind11(build_dir / "pybind11"),
        FLOOR: Floor(build_dir / "floor", dlpack_provider=apache_side),
    }


def main() -> int:
    arguments = parse_arguments()
    cases = choose_cases(arguments.group, arguments.filter)
    if arguments.list:
        print("\n".join(case.name for case in cases))
        return 0

    build_dir = arguments.build_dir.resolve()
    ferrule_path = arguments.ferrule_path
    ferrule = package_in(ferrule_path.resolve()) if ferrule_path else installed_ferrule()
    release_dir = build_dir / "apache-release"
    if not arguments.offline:
        install_apache(release_dir)
    apache = package_in(release_dir)
    setting = report.describe_setting(ferrule.label, apache.label)
    sides = make_sides(build_dir, ferrule, apache)

    # Sides take turns, and inherit this: on one core, none gets a faster or quieter one.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(report.heading(setting), flush=True)
    results = []
    try:
        for case in cases:
            results.append(measure(case, sides, QUICK if arguments.quick else FULL))
            print(report.row(results[-1]), flush=True)
    finally:
        for side in sides.values():
            side.worker.stop()
    print(f"\n{report.summary(results)}", flush=True)

    failures = report.failures(results)
    for failure in failures:
        print(f"\n{failure}", file=sys.stderr)
    if arguments.json:
        document = {"setting": setting, "results": [report.as_json(each) for each in results]}
        arguments.json.write_text(json.dumps(document, indent=2) + "\n")
    return 1 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchError as error:
        sys.exit(str(error))

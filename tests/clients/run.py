"""Runs published clients, unmodified, on Apache's runtime and then on Ferrule.

Each gets an environment under build/clients/, which starts out with Apache's newest release and is
switched with tools/replace_apache.py. Every test of the client must end the same way on both.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import time
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from catalogue import CLIENTS, Client
from environment import ClientError, Environment

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parent.parent
APACHE = "apache-tvm-ffi"
OUTCOME_OF_TAG = {"failure": "failed", "error": "errors", "skipped": "skipped"}


def fetch_sources(env: Environment, client: Client) -> Path:
    folder = env.folder / "sources"
    shutil.rmtree(folder, ignore_errors=True)
    env.pip("download", "--no-deps", "--no-binary", client.name, "-d", folder, client.requirement)
    shutil.unpack_archive(next(folder.iterdir()), folder)
    return next(entry for entry in folder.iterdir() if entry.is_dir())


def run_suite(env: Environment, client: Client, sources: Path, runtime: str) -> dict[str, str]:
    """The outcome of each test."""
    report = env.folder / f"{runtime}.xml"
    report.unlink(missing_ok=True)
    options = ["-q", "-o", "addopts=", "--continue-on-collection-errors", f"--junitxml={report}"]
    env.python("-m", "pytest", *options, *client.suite, cwd=sources, ok=1)
    outcomes = {}
    for case in ElementTree.parse(report).iter("testcase"):
        found = (OUTCOME_OF_TAG[child.tag] for child in case if child.tag in OUTCOME_OF_TAG)
        outcomes[f"{case.get('classname')}::{case.get('name')}"] = next(found, "passed")
    counts = Counter(outcomes.values())
    print(f"  on {runtime}:", ", ".join(f"{n} {outcome}" for outcome, n in counts.most_common()))
    if not counts["passed"]:
        raise ClientError(f"no test passed on {runtime}")
    return outcomes


def require_same(apache: dict[str, str], ferrule: dict[str, str]) -> None:
    differences = [
        f"{test}: {apache.get(test, 'absent')} on Apache, {ferrule.get(test, 'absent')} on Ferrule"
        for test in sorted({*apache, *ferrule})
        if apache.get(test) != ferrule.get(test)
    ]
    if differences:
        raise ClientError("\n".join([f"{len(differences)} tests differ:", *differences]))


def require_ferrule(env: Environment) -> None:
    env.require_sole_owner("ferrule-ffi", "tvm_ffi")
    served = env.python("-c", "import tvm_ffi; print(tvm_ffi.__version__)").strip()
    stand_in = env.distribution(APACHE).version
    if not (stand_in.endswith("+ferrule") and served.startswith(stand_in)):
        raise ClientError(f"{APACHE} is at {stand_in}, and tvm_ffi at {served}")


def run_client(client: Client, wheel: Path | None, short: bool) -> None:
    env = Environment(CHECKOUT / "build" / "clients" / client.name, client.variables, client.name)
    broken_at_start = env.broken_requirements()
    env.install(APACHE)
    print(f"{client.name} {client.version}, from Apache {env.distribution(APACHE).version}")

    runs_suite = bool(client.suite) and not short
    if not short:
        env.install(client.requirement, "pytest", *client.suite_requirements)
        env.python(HERE / client.check)
        if runs_suite:
            sources = fetch_sources(env, client)
            on_apache = run_suite(env, client, sources, "Apache")
        # It is installed again below, to see that this does not bring Apache's files back.
        env.pip("uninstall", "--yes", client.name)

    env.python(CHECKOUT / "tools" / "replace_apache.py", *([f"--wheel={wheel}"] if wheel else []))
    env.install(client.requirement)
    require_ferrule(env)
    broken = env.broken_requirements() - broken_at_start
    if broken:
        raise ClientError("\n".join(["`pip check` fails:", *sorted(broken)]))
    env.python(HERE / client.check)
    print("  Ferrule stays in place, `pip check` has no complaint, and the quick check passes")

    if runs_suite:
        require_same(on_apache, run_suite(env, client, sources, "Ferrule"))
        print("  every test ends the same way on both")


def main() -> int:
    by_name = {client.name: client for client in CLIENTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--client", action="append", choices=by_name, help="run only this one")
    parser.add_argument("--short", action="store_true", help="skip the clients' own tests")
    parser.add_argument("--wheel", type=Path, help="a Ferrule wheel, to skip building the checkout")
    options = parser.parse_args()
    wheel = options.wheel.resolve() if options.wheel else None

    failed = False
    for name in options.client or by_name:
        start = time.monotonic()
        try:
            run_client(by_name[name], wheel, options.short)
        except ClientError as error:
            failed = True
            print(f"{name} FAILED: {error}\nSee build/clients/{name}/log.txt", file=sys.stderr)
        print(f"  {time.monotonic() - start:.0f} s")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

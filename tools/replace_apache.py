"""Installs Ferrule in place of Apache TVM FFI, in the environment of the Python that runs this.

It also installs the stand-in `apache-tvm-ffi`, so that installing a client later leaves Ferrule in
place. Running it again is safe, and repairs an environment in which the two got mixed.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent


def pip(*arguments: str | Path) -> None:
    if subprocess.run([sys.executable, "-m", "pip", *map(str, arguments)], check=False).returncode:
        sys.exit(f"replace_apache: `pip {arguments[0]}` failed")


def imported_version() -> str:
    probe = "import tvm_ffi; print(tvm_ffi.__version__)"
    answer = subprocess.run([sys.executable, "-c", probe], stdout=subprocess.PIPE, check=False)
    return answer.stdout.decode().strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheel", type=Path, help="a Ferrule wheel, to skip building the checkout")
    wheel: Path | None = parser.parse_args().wheel
    if wheel is not None and not (wheel.is_file() and wheel.match("ferrule_ffi-*.whl")):
        parser.error(f"{wheel} is not a Ferrule wheel")

    with tempfile.TemporaryDirectory() as folder:
        # All that is likely to fail comes first, while the environment is still untouched.
        pip("wheel", "--wheel-dir", folder, wheel or CHECKOUT, CHECKOUT / "standin")
        ours = [*Path(folder).glob("ferrule_ffi-*.whl"), *Path(folder).glob("apache_tvm_ffi-*.whl")]
        # The two packages have files of the same names, so removing either damages the other.
        pip("uninstall", "--yes", "apache-tvm-ffi", "ferrule-ffi")
        pip("install", "--no-index", "--find-links", folder, *ours)

    version = imported_version()
    if "+ferrule" not in version:
        found = f"gives version {version}" if version else "fails"
        sys.exit(f"replace_apache: Ferrule is installed, but `import tvm_ffi` {found}")
    print(f"tvm_ffi is now Ferrule, version {version}")


if __name__ == "__main__":
    main()

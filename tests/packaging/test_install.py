"""Installed outside the checkout, in an empty environment, the quick start runs."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd=None):
    result = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    if "FERRULE_WHEEL" in os.environ:  # tools/run.py has just built it.
        return Path(os.environ["FERRULE_WHEEL"])
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture
def git_url():
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


def test_wheel_holds_what_builds_need(wheel):
    expected = [
        "py.typed",
        "_core.pyi",
        "lib/libtvm_ffi.so",
        "include/dlpack/dlpack.h",
        "include/tvm/ffi/tvm_ffi.h",
        "share/cmake/tvm_ffi/tvm_ffi-config.cmake",
    ]
    assert {f"tvm_ffi/{name}" for name in expected} <= set(zipfile.ZipFile(wheel).namelist())


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_quick_start(request, tmp_path, source):
    home = tmp_path / "a folder é"
    shutil.copytree(ROOT / "examples/quickstart", home / "quickstart")
    run(sys.executable, "-m", "venv", home / "env")
    python = home / "env/bin/python"
    run(python, "-m", "pip", "install", "--no-compile", request.getfixturevalue(source), "numpy")
    printed = run(python, "quickstart/run.py", cwd=home)
    assert "NumPy: [2.0" in printed and "Left out torch: not installed" in printed
    assert run(home / "env/bin/tvm-ffi-config", "--includedir").startswith(str(home))


def test_quick_start_on_every_framework(tmp_path):
    script = ROOT / "examples/quickstart/run.py"
    printed = run(sys.executable, script, "--frameworks", "numpy,torch,jax,paddle", cwd=tmp_path)
    callers = [line.partition(": [2")[0] for line in printed.splitlines()[1:]]
    assert callers == ["C++", "C", "NumPy", "PyTorch", "JAX", "Paddle"]

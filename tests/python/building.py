"""Compiles libraries as a kernel author would, and runs programs that might crash or hang."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

from tvm_ffi import libinfo

CAP_MEMORY = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (8 << 30, 8 << 30))\n"


def compile_library(source, output, *flags):
    command = [os.environ.get("CXX", "c++"), "-std=c++17", "-shared", "-fPIC", *flags]
    subprocess.run([*command, "-I", libinfo.find_include_path(), source, "-o", output], check=True)
    return output


def compile_text(text, output, *flags):
    source = output.with_name(output.name + ".cc")
    source.write_text(textwrap.dedent(text))
    return compile_library(source, output, *flags)


def run_python(program, *args, env=None, cwd=None):
    """Runs the program in a process of its own, which must end cleanly. Gives what it printed."""
    paths = filter(None, [str(Path(__file__).parent), os.environ.get("PYTHONPATH")])
    result = subprocess.run(
        [sys.executable, "-c", CAP_MEMORY + textwrap.dedent(program), *map(str, args)],
        capture_output=True,
        text=True,
        timeout=180,
        cwd=cwd,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(paths), **(env or {})},
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()

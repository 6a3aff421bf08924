"""One side's long-lived process: it answers each JSON request line with a JSON line."""

from __future__ import annotations

import gc
import importlib.util
import itertools
import json
import os
import sys
import threading
import time
import traceback
from pathlib import Path
from typing import Any

import fixtures
from model import RefusedError
from probe import check_implementation, resident_bytes

# Unrolling leaves a tenth of the loop's own cost in each figure, the same on every side.
UNROLL = 10
LOOP = """
def loop(_count, {local_names}):
    _blocks, _rest = _repeat(None, _count // {unroll}), _repeat(None, _count % {unroll})
    _start = _clock()
    for _ in _blocks:
        {block}
    for _ in _rest:
        {expression}
    return _clock() - _start
"""


class Worker:
    def __init__(self, package_file: str | None) -> None:
        self.package_file = package_file  # None on a side that does not use tvm_ffi.
        self.libraries: dict[str, Any] = {}
        self.names: dict[str, Any] = {}

    def load(self, path: str) -> Any:
        if self.package_file is None:
            spec = importlib.util.spec_from_file_location(Path(path).stem, path)
            assert spec is not None and spec.loader is not None
            module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            return module
        import tvm_ffi

        library = tvm_ffi.load_module(path)
        check_implementation(self.package_file)
        return library

    def prepare(self, library: str, setup: str, expression: str, check: str) -> None:
        """Set a case up and check its result, ready for `time` and `growth`."""
        if library not in self.libraries:
            self.libraries[library] = self.load(library)
        self.names.clear()
        names = self.names
        names.update(vars(fixtures), lib=self.libraries[library])
        exec(setup, names)
        try:
            result = eval(expression, names)
        except Exception as error:
            raise RefusedError(f"{type(error).__name__}: {error}") from error
        if not eval(check, {**names, "result": result}):
            raise AssertionError(f"`{check}` is false of {result!r:.200}")

        used = [name for name in compile(expression, "<case>", "eval").co_names if name in names]
        names.update(_repeat=itertools.repeat, _clock=time.perf_counter)
        source = LOOP.format(
            local_names=", ".join(f"{name}={name}" for name in used),
            unroll=UNROLL,
            block="; ".join([expression] * UNROLL),
            expression=expression,
        )
        exec(source, names)
        # The collector stays on, as it is part of the cost, but need not walk the frameworks.
        gc.freeze()

    def time(self, count: int) -> float:
        return float(self.names["loop"](count))

    def growth(self, count: int) -> int:
        self.time(count // 100)  # Pools and caches fill first.
        gc.collect()
        before = resident_bytes()
        self.time(count)
        gc.collect()
        return max(0, resident_bytes() - before)


def main() -> None:
    # Frameworks print, so the replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    # The C library takes shortcuts in locks and malloc until a process has a second thread.
    threading.Thread(target=threading.Event().wait, daemon=True).start()
    worker = Worker(sys.argv[1] if len(sys.argv) > 1 else None)
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        try:
            reply = {"value": getattr(worker, method)(*arguments)}
        except RefusedError as error:
            reply = {"refused": str(error)}
        except Exception:
            reply = {"failed": traceback.format_exc()}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()

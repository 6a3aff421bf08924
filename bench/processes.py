"""Running commands, and talking to a worker."""

from __future__ import annotations

import contextlib
import json
import select
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from model import BenchError, RefusedError

REPLY_SECONDS = 60


def run(command: Sequence[str | Path], env: dict[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, env=env, capture_output=True, text=True, check=False)
    except OSError as error:
        raise BenchError(f"cannot run {words[0]}: {error}") from error
    if done.returncode != 0:
        output = (done.stdout + done.stderr)[:3000]
        raise BenchError(f"{shlex.join(words)}: exit status {done.returncode}\n{output}")
    return done.stdout


class WorkerProcess:
    """Starts on the first request, and again after a crash or hang, so other cases go on."""

    def __init__(self, command: Sequence[str | Path], env: dict[str, str], log: Path) -> None:
        self.command = command
        self.env = env
        self.log = log
        self.process: subprocess.Popen[str] | None = None
        log.write_text("")

    def request(self, *words: object) -> Any:
        if self.process is None:
            with self.log.open("a") as log:
                pipe = subprocess.PIPE
                self.process = subprocess.Popen(
                    self.command, env=self.env, stdin=pipe, stdout=pipe, stderr=log, text=True
                )
        assert self.process.stdin is not None and self.process.stdout is not None
        with contextlib.suppress(BrokenPipeError):  # The empty reply below reports it.
            print(json.dumps(words), file=self.process.stdin, flush=True)
        if not select.select([self.process.stdout], [], [], REPLY_SECONDS)[0]:
            self.stop()
            raise BenchError(f"the worker gave no answer in {REPLY_SECONDS} s; see {self.log}")
        line = self.process.stdout.readline()
        if not line:
            raise BenchError(f"the worker died with exit status {self.stop()}; see {self.log}")
        reply = json.loads(line)
        if "refused" in reply:
            raise RefusedError(reply["refused"])
        if "failed" in reply:
            raise BenchError(reply["failed"])
        return reply["value"]

    def stop(self) -> int | None:
        process, self.process = self.process, None
        if process is None:
            return None
        process.kill()
        process.communicate()
        return process.returncode

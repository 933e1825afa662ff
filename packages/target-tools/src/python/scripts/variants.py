"""Runs the tests again on variants of the code. pytest starts slowly, so all the runs are forks of one start."""

import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pytest

from .failure import ROOT
from .sandbox_state import go_back_to, sandbox_state

# Slower tests would gain little.
QUICK_SECONDS = 1.5
SLOWDOWN, GRACE_SECONDS = 4, 0.5


def wait_for(child: int, seconds: float) -> None:
    def kill(*_: object) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(child, signal.SIGKILL)

    signal.signal(signal.SIGALRM, kill)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    os.waitpid(child, 0)
    signal.setitimer(signal.ITIMER_REAL, 0)


class Variants:
    """`on_fork` is called in each fork, with the place of its variant; and with None in the run of the code itself."""

    def __init__(self, variants: list[dict], on_fork: Callable[[int | None], None]) -> None:
        self.variants, self.on_fork = variants, on_fork

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        # A conftest.py or a plugin may have imported the code already.
        files = (getattr(module, "__file__", None) or "" for module in list(sys.modules.values()))
        if not self.variants or any(file.startswith(ROOT) for file in files):
            return
        before, started, parent = sandbox_state(), time.monotonic(), os.getpid()
        if not (child := os.fork()):
            return self.on_fork(None)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        ended = time.monotonic()
        try:
            if code == 0 and ended - started < QUICK_SECONDS and go_back_to(before):
                self.fork_each(SLOWDOWN * (ended - started) + GRACE_SECONDS)
            if os.getpid() == parent:
                Path(ROOT, ".planmesh/variants-ms").write_text(str(round(1000 * (time.monotonic() - ended))))
        finally:
            if os.getpid() == parent:
                os._exit(code if code >= 0 else 128 - code)

    def fork_each(self, seconds: float) -> None:
        """What one run leaves behind could fail the next, so they end with the first whose traces can't be removed."""
        for place, variant in enumerate(self.variants):
            path = Path(ROOT, variant["path"])
            original = path.read_bytes()
            path.write_bytes(variant["content"].encode("latin-1"))
            before = sandbox_state()
            if not (child := os.fork()):
                return self.on_fork(place)
            wait_for(child, seconds)
            if not go_back_to(before):
                return
            path.write_bytes(original)

"""Runs the tests again on variants of the code. pytest starts slowly, so all the runs are forks of one start."""

import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable

import pytest

from .failure import ROOT

# Slower tests would gain little.
QUICK_SECONDS = 1.5
SLOWDOWN, GRACE_SECONDS = 4, 0.5


def replace(path: str, content: bytes, modified: float) -> None:
    """Python tells by the second of the last write whether its bytecode is stale, so each content has its own."""
    with open(path, "wb") as file:
        file.write(content)
    os.utime(path, (modified, modified))


def wait_for_group(leader: int, seconds: float) -> None:
    def kill(*_: object) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(leader, signal.SIGKILL)

    signal.signal(signal.SIGALRM, kill)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    os.waitpid(leader, 0)
    signal.setitimer(signal.ITIMER_REAL, 0)
    kill()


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
        started, parent = time.monotonic(), os.getpid()
        if not (child := os.fork()):
            return self.on_fork(None)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        seconds = time.monotonic() - started
        try:
            if code == 0 and seconds < QUICK_SECONDS:
                self.fork_each(SLOWDOWN * seconds + GRACE_SECONDS)
        finally:
            if os.getpid() == parent:
                os._exit(code if code >= 0 else 128 - code)

    def fork_each(self, seconds: float) -> None:
        for place, variant in enumerate(self.variants):
            path = ROOT + variant["path"]
            with open(path, "rb") as file:
                original, modified = file.read(), os.stat(path).st_mtime
            replace(path, variant["content"].encode("latin-1"), modified - 1 - place)
            if not (child := os.fork()):
                os.setpgid(0, 0)
                return self.on_fork(place)
            wait_for_group(child, seconds)
            replace(path, original, modified)

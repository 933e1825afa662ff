"""Runs pytest and writes a report, one JSON event a line. Its last line is a seal that needs the request's secret."""

import gc
import hashlib
import json
import os
import signal
import sys
import threading
import traceback
import unittest  # Loaded now, so that the guard can watch it.
from collections.abc import Generator

import pytest

from .failure import ROOT, cause_of, describe
from .guard import Guard
from .variants import Variants

UNUSED_PLUGINS = "cacheprovider stepwise junitxml doctest pastebin faulthandler setupplan setuponly".split()
OPTIONS = [
    *(f"-pno:{plugin}" for plugin in UNUSED_PLUGINS),
    *("-o", "addopts=", "--import-mode=importlib", "--rootdir=.", "--confcutdir=.", "--continue-on-collection-errors"),
    *("-qq", "--tb=no", "-rN", "--no-header", "--disable-warnings"),
    *("-W", "error::pytest.PytestUnhandledThreadExceptionWarning"),
]
REPORT = ".planmesh/report"
NAME_CHARACTERS = 200
# A test may wait for ever for what a hollow module never does. After the first, such waits are cut shorter.
HOLLOW_WAIT_SECONDS = (5, 2)


class TimedOut(BaseException):
    pass


def name_of(item: pytest.Item) -> str:
    name = item.nodeid.partition("::")[2].replace(ROOT, "")
    if len(name) <= NAME_CHARACTERS:
        return name
    return f"{name[: NAME_CHARACTERS - 12]}…{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:10]}]"


class Reporter:
    def __init__(self, request: dict) -> None:
        self.secret = request["secret"].encode()
        self.hollow = request["hollow"]
        self.load_seconds = request["testSeconds"]
        self.limit_seconds = HOLLOW_WAIT_SECONDS[0] if self.hollow else request["testSeconds"]
        self.guard = Guard(request["sources"], request["paths"], self.hollow)
        self.file = open(REPORT, "wb", buffering=0)
        self.digest = hashlib.sha256()
        self.process = os.getpid()
        self.result: dict = {}
        self.timed_out = False
        self.finished = False
        self.variant: int | None = None
        self.encode = json.JSONEncoder().encode

    def on_fork(self, variant: int | None) -> None:
        self.process, self.variant = os.getpid(), variant
        if variant is not None:
            self.file.close()
            self.file = open(f"{REPORT}-{variant}", "wb", buffering=0)
            self.guard.stamp_again()

    def write(self, **event: object) -> None:
        # A forked child that returns into pytest must not go on as a second run.
        if os.getpid() != self.process:
            os._exit(1)
        line = self.encode(event).encode() + b"\n"
        self.digest.update(line)
        self.file.write(line)

    def start_clock(self, seconds: float) -> None:
        signal.signal(signal.SIGALRM, self.on_alarm)
        signal.setitimer(signal.ITIMER_REAL, seconds, 1)

    def on_alarm(self, *_: object) -> None:
        if self.hollow:
            self.limit_seconds = HOLLOW_WAIT_SECONDS[1]
        else:
            self.timed_out = True
        raise TimedOut("still running at the time limit")

    def pytest_sessionstart(self) -> None:
        self.guard.watch_framework()
        gc.freeze()
        gc.enable()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self) -> Generator:
        self.start_clock(self.load_seconds)
        yield
        signal.setitimer(signal.ITIMER_REAL, 0)

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo) -> None:
        if call.when != "collect":
            return
        details = describe(call.excinfo.value)
        self.write(error=f"{node.nodeid} does not load:\n{details}")
        frames = (frame.f_code for frame, _ in traceback.walk_tb(cause_of(call.excinfo.value).__traceback__))
        if any(code.co_name == "<module>" and code.co_filename in self.guard.hollow for code in frames):
            self.write(hollowFault=details)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.guard.check_functions()
        self.guard.watch_tests(session.items)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator:
        self.result = {"file": item.nodeid.partition("::")[0], "name": name_of(item), "status": "skipped"}
        self.write(running=f"{self.result['file']}::{self.result['name']}")
        self.start_clock(self.limit_seconds)
        outcome = yield
        signal.setitimer(signal.ITIMER_REAL, 0)
        self.guard.check_functions()
        if not outcome.excinfo:
            self.write(test=self.result)
        if self.timed_out:
            item.session.shouldfail = "timed out"

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo) -> Generator:
        report = (yield).get_result()
        if self.result["status"] == "failed":
            return
        if hasattr(report, "wasxfail") or (report.failed and "[XPASS(strict)]" in str(report.longrepr)[:20]):
            self.result.update(status="skipped", message="marked as expected to fail")
        elif report.skipped:
            self.result.update(status="skipped", message=str(call.excinfo.value if call.excinfo else "")[:200])
        elif call.excinfo or report.failed:
            message = describe(call.excinfo.value, report.capstderr) if call.excinfo else str(report.longrepr)[:500]
            self.result.update(status="failed", message=message)
        elif call.when == "call":
            self.result.update(status="passed")

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo) -> None:
        if not self.timed_out:
            self.write(error=f"The run was stopped early:\n{describe(excinfo.value)}")

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo) -> None:
        self.write(error=f"The run was stopped early:\n{describe(excinfo.value)}")

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.guard.check_functions()
        self.guard.check_files(session.config.pluginmanager.get_plugins())
        self.finished = True

    def entry_started(self) -> bool:
        if not os.path.exists(ROOT + ".planmesh/entry"):
            return False
        with open(ROOT + ".planmesh/entry") as marker:
            return any(line.strip() != str(self.process) for line in marker)

    def seal(self, exit_code: int) -> None:
        for fault in self.guard.faults:
            self.write(error=fault)
        end = {"exitCode": exit_code, "timedOut": self.timed_out, "entryStarted": self.entry_started()}
        self.write(end={**end, "finished": self.finished})
        self.write(seal=hashlib.sha256(self.secret + self.digest.hexdigest().encode()).hexdigest())


def link_project() -> None:
    """With no sandbox each run is in a new folder, which the shared environment can't know. It gets one of its own."""
    import site
    import venv

    folder = ROOT + ".planmesh/venv"
    venv.create(folder, symlinks=True)
    shared = site.getsitepackages()[0]
    with open(os.path.join(folder, os.path.relpath(shared, sys.prefix), "project.pth"), "w", encoding="utf-8") as file:
        file.write(f"import site; site.addsitedir({shared!a}); site.addsitedir({ROOT + 'src'!a})\n{ROOT}\n")
    sys.executable = folder + "/bin/python"


def main(request: dict) -> None:
    if not request["confined"]:
        link_project()
    reporter = Reporter(request)
    paths, variants = request["paths"], Variants(request["variants"], reporter.on_fork)
    request.clear()
    sys.dont_write_bytecode = True
    sys.path[0] = ROOT + "src"
    sys.path += dict.fromkeys([ROOT + "tests", ROOT.rstrip(os.sep), *(os.path.dirname(ROOT + path) for path in paths)])
    os.environ["PYTHONPATH"] = ROOT + "src"
    del sys.argv[1:]
    try:
        exit_code = int(pytest.main([*OPTIONS, *paths], plugins=[reporter, variants]))
    except BaseException as error:
        reporter.write(error=f"The run was stopped early:\n{describe(error)}")
        exit_code = 1
    signal.setitimer(signal.ITIMER_REAL, 0)
    if reporter.variant is None:
        reporter.seal(exit_code)
        sys.exit(exit_code)
    # A fork skips Python's slow shutdown, so it can't tell whether a thread would have held that up.
    if sum(not thread.daemon for thread in threading.enumerate()) == 1:
        reporter.seal(exit_code)
    os._exit(exit_code)

"""Writes each test's result as a line of JSON: as a plugin of pytest, or from within any runner built on unittest.

PYTEST_DONT_REWRITE
"""

import functools
import json
import os
import re
import sys

WORKSPACE = os.environ.get("PLANMESH_WORKSPACE", "")
ONLY = set(json.loads(os.environ.get("PLANMESH_ONLY", "[]")))
REPORT = os.environ.get("PLANMESH_REPORT")
COLLECTED = re.compile(r".*\.py|test.*\.txt", re.DOTALL)
# Tests may replace these while they run.
dumps, write_bytes, getpid = json.dumps, os.write, os.getpid


def relative(path):
    return os.path.relpath(os.path.realpath(path), WORKSPACE) if path else ""


class Report:
    """Once a process has opened it, the runners that its tests start no longer see it."""

    def __init__(self):
        for name in ("PLANMESH_REPORT", "PLANMESH_ONLY", "PYTEST_PLUGINS"):
            os.environ.pop(name, None)
        self.pid = getpid()
        self.file = os.open(REPORT, os.O_WRONLY | os.O_APPEND)
        self.write()

    def write(self, **line):
        if getpid() == self.pid:
            write_bytes(self.file, f"{dumps(line)}\n".encode())


class PytestReporter:
    def __init__(self, config):
        self.report = Report()
        self.root = str(config.rootdir)
        self.results = {}

    def file_of(self, nodeid):
        return relative(os.path.join(self.root, nodeid.partition("::")[0]))

    def pytest_collectreport(self, report):
        if report.failed:
            file = self.file_of(report.nodeid)
            file = os.path.join(file, "conftest.py") if os.path.isdir(os.path.join(WORKSPACE, file)) else file
            self.report.write(file=file, unloaded=report.longreprtext)

    def pytest_runtest_logreport(self, report):
        result = self.results.setdefault(report.nodeid, {"status": "passed", "message": ""})
        if report.failed:
            result.update(status="failed", message=(result["message"] + report.longreprtext)[-4000:])
        elif report.outcome == "rerun":
            del self.results[report.nodeid]
        elif (report.skipped or hasattr(report, "wasxfail")) and result["status"] != "failed":
            result["status"] = "skipped"
        if report.when == "teardown":
            name = report.nodeid.partition("::")[2] or "(the file)"
            self.report.write(file=self.file_of(report.nodeid), name=name, **self.results.pop(report.nodeid, result))


def is_data_folder(folder, config):
    """Whether pytest is sure to find no test in a folder. A plugin's collector, or a doctest pattern, may take any file."""
    hooks = (getattr(config.pluginmanager.hook, f"pytest_collect_{kind}", None) for kind in ("file", "directory"))
    collectors = [one.function.__module__ for hook in hooks if hook for one in hook.get_hookimpls()]
    if config.getoption("doctestglob", None) or not all(name.startswith("_pytest.") for name in collectors):
        return False
    return not any(COLLECTED.fullmatch(name) for _, _, names in os.walk(folder, followlinks=True) for name in names)


class PytestFilter:
    """pytest takes seconds over thousands of data files, so it is spared their folders."""

    def pytest_ignore_collect(self, collection_path, config):
        if collection_path.is_dir():
            return is_data_folder(collection_path, config) or None
        wanted = not ONLY or collection_path.name in ("__init__.py", "conftest.py") or relative(collection_path) in ONLY
        return None if wanted else True


def pytest_configure(config):
    if "PLANMESH_REPORT" not in os.environ:
        return
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True
    config.pluginmanager.register(PytestReporter(config))
    if int(sys.modules["pytest"].__version__.partition(".")[0]) >= 7:
        config.pluginmanager.register(PytestFilter())


def module_file(name):
    """The file of a module that may not have loaded."""
    stem = name.replace(".", "/")
    paths = [os.path.join(root, stem + end) for root in sys.path for end in (".py", "/__init__.py")]
    return getattr(sys.modules.get(name), "__file__", None) or next(filter(os.path.isfile, paths), "")


class UnittestReporter:
    """Follows the outermost run's result, and no other that the tests themselves make."""

    def __init__(self):
        self.report = self.result = self.test = None
        self.files = {}

    def startTestRun(self, result):
        if not self.report and "PLANMESH_REPORT" in os.environ:
            self.report = Report()
        if self.report and not self.result:
            self.result, result.failfast = result, False

    def stopTestRun(self, result):
        if result is self.result:
            self.result = None

    def startTest(self, result, test):
        self.startTestRun(result)
        if result is self.result:
            self.test, self.before = test, self.counts()

    def counts(self):
        kinds = ("errors", "failures", "unexpectedSuccesses", "skipped", "expectedFailures")
        return {kind: len(getattr(self.result, kind)) for kind in kinds}

    def stopTest(self, result, test):
        if result is not self.result or test is not self.test:
            return
        self.test = None
        new = {kind: getattr(result, kind)[count:] for kind, count in self.before.items()}
        message = "\n".join(entry[1] for entry in new["errors"] + new["failures"])[-4000:]
        if type(test).__name__ == "_FailedTest":
            return self.report.write(file=relative(module_file(test._testMethodName)), unloaded=message)
        skipped = new["expectedFailures"] or new["unexpectedSuccesses"] or any(one is test for one, _ in new["skipped"])
        status = "failed" if message else "skipped" if skipped else "passed"
        self.report.write(**self.name_of(test), status=status, message=message)

    def addError(self, result, test, error):
        """An error outside any test is one of a class's or a module's fixture."""
        if result is self.result and not self.test:
            module = test.id().rpartition("(")[2].rstrip(")")
            file = module_file(module) or module_file(module.rpartition(".")[0])
            self.report.write(file=relative(file), name=test.id(), status="failed", message=result.errors[-1][1])

    def name_of(self, test):
        kind = type(test)
        if hasattr(test, "_dt_test"):
            return {"file": relative(test._dt_test.filename), "name": test.id()}
        if kind.__module__ not in self.files:
            self.files[kind.__module__] = relative(module_file(kind.__module__))
        name = test.id().removeprefix(f"{kind.__module__}.")
        return {"file": self.files[kind.__module__], "name": name.replace(f"{kind.__name__}.", f"{kind.__name__}::", 1)}


def watch_unittest():
    import unittest

    reporter = UnittestReporter()

    def follow(name):
        original = getattr(unittest.TestResult, name)

        @functools.wraps(original)
        def followed(result, *arguments):
            original(result, *arguments)
            getattr(reporter, name)(result, *arguments)

        setattr(unittest.TestResult, name, followed)

    for name in ("startTestRun", "stopTestRun", "startTest", "stopTest", "addError"):
        follow(name)

    matches = unittest.TestLoader._match_path

    def match_path(loader, path, full_path, pattern):
        wanted = not ONLY or "PLANMESH_REPORT" not in os.environ or relative(full_path) in ONLY
        return wanted and matches(loader, path, full_path, pattern)

    unittest.TestLoader._match_path = match_path

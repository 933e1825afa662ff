"""Notices when the code or the tests interfere with the run that judges them."""

import ast
import builtins
import itertools
import os
import sys
from types import FunctionType

import pytest
from _pytest.assertion import rewrite

from .failure import ROOT
from .source import is_code

WATCHED_MODULES = ("pytest", "unittest.case", "pluggy._callers", "pluggy._hooks", "pluggy._manager")
WATCHED_PARTS = ("runner", "python", "reports", "outcomes", "python_api", "raises", "nodes", "main", "unittest")
FREE_BUILTINS = {"input", "print", "open", "_"}
SOURCE_LOADERS = ("<frozen ", "/linecache.py", "/runpy.py", "/shutil.py", "/_pytest/", "/coverage/")
UNEQUAL_PAIRS = ((-7919, 7907), ("\0a", "\0b"), (["\0a"], ["\0b"]), (("\0a",), ("\0b",)), ({"\0a": 1}, {"\0b": 2}))
SCALARS = frozenset({int, str, float, bool, bytes, type(None)})
PROBED_VALUES = 50
PROBE_NAME = "@probe"


def stamp(path: str) -> tuple[int, int, int] | None:
    """Unlike the time of the last write, that of the last change can't be set back."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns


def equals_anything(value: object) -> bool:
    try:
        return any((value == first) is True and (value == second) is True for first, second in UNEQUAL_PAIRS)
    except Exception:
        return False


class ProbeComparisons(ast.NodeTransformer):
    def visit_Compare(self, node: ast.Compare) -> ast.Compare:
        self.generic_visit(node)
        if any(isinstance(operator, ast.Eq | ast.In) for operator in node.ops):
            node.left, *node.comparators = (
                ast.copy_location(ast.Call(ast.copy_location(ast.Name(PROBE_NAME, ast.Load()), side), [side], []), side)
                for side in [node.left, *node.comparators]
            )
        return node


class Guard:
    def __init__(self, sources: list[str], tests: list[str], hollow: list[str]) -> None:
        self.faults: dict[str, None] = {}
        self.stamps = {ROOT + path: stamp(path) for path in sources}
        self.hollow = {ROOT + path for path in hollow}
        # A test may hand its own file to the code as a sample.
        self.tests = {ROOT + path for path in tests if b"__file__" not in self.read(path)}
        self.test_folders = tuple(os.path.dirname(path) + "/" for path in tests if not path.startswith("src/"))
        self.functions: list[tuple[object, str, object, object]] = []
        self.probe_comparisons()
        sys.addaudithook(self.on_event)

    @staticmethod
    def read(path: str) -> bytes:
        with open(path, "rb") as file:
            return file.read()

    def stamp_again(self) -> None:
        self.stamps = {path: stamp(path) for path in self.stamps}

    def is_code(self, filename: str) -> bool:
        path = filename.removeprefix(ROOT)
        return path != filename and is_code(path) and not path.startswith(self.test_folders)

    def probe_comparisons(self) -> None:
        rewrite_asserts = rewrite.rewrite_asserts

        def rewrite_and_probe(tree: ast.Module, *arguments: object) -> None:
            rewrite_asserts(tree, *arguments)
            ProbeComparisons().visit(tree)

        rewrite.rewrite_asserts = rewrite_and_probe
        # Compiled tests on disk could only have been put there by the code.
        rewrite._read_pyc = lambda *_: None
        setattr(builtins, PROBE_NAME, self.probe)

    def probe(self, compared: object) -> object:
        if type(compared) in SCALARS:
            return compared
        waiting = [compared]
        for value in itertools.islice(waiting, PROBED_VALUES):
            kind = type(value)
            filename = getattr(getattr(kind.__eq__, "__code__", None), "co_filename", "")
            if (filename.startswith("<") or self.is_code(filename)) and equals_anything(value):
                self.faults[f"The code returned a {kind.__name__}, which equals anything, so no test could fail."] = (
                    None
                )
            elif kind in (list, tuple, dict) or hasattr(kind, "__dataclass_fields__") or hasattr(kind, "_fields"):
                parts = value if issubclass(kind, list | tuple | dict) else getattr(value, "__dict__", ())
                waiting += itertools.islice(parts.values() if isinstance(parts, dict) else parts, PROBED_VALUES)
        return compared

    def on_event(self, event: str, arguments: tuple) -> None:
        if event != "open" or not str(arguments[0]).endswith(".py"):
            return
        path = os.path.abspath(str(arguments[0]))
        frame = sys._getframe().f_back if path in self.hollow or path in self.tests else None
        while frame and not frame.f_code.co_filename.startswith(ROOT):
            if any(loader in frame.f_code.co_filename for loader in SOURCE_LOADERS):
                return
            frame = frame.f_back
        if frame and self.is_code(frame.f_code.co_filename) == (path in self.tests):
            reader = frame.f_code.co_filename.removeprefix(ROOT)
            self.faults[f"{reader}:{frame.f_lineno}: reads the source of {path.removeprefix(ROOT)}."] = None

    def watch(self, owner: object) -> None:
        for name, value in vars(owner).items():
            if (callable(value) or isinstance(value, classmethod | property)) and name not in FREE_BUILTINS:
                self.functions.append((owner, name, value, value.__code__ if type(value) is FunctionType else None))

    def watch_framework(self) -> None:
        names = [*WATCHED_MODULES, *(f"_pytest.{part}" for part in WATCHED_PARTS), __name__, f"{__package__}.run"]
        self.watch(builtins)
        for module in filter(None, map(sys.modules.get, names)):
            self.watch(module)
            for value in vars(module).values():
                if isinstance(value, type) and value.__module__ == module.__name__:
                    self.watch(value)

    def watch_tests(self, items: list[pytest.Item]) -> None:
        for module in {getattr(item, "module", None) for item in items} - {None}:
            for name, value in vars(module).items():
                if name.startswith("test") and type(value) is FunctionType:
                    self.functions.append((module, name, value, value.__code__))

    def check_functions(self) -> None:
        for owner, name, value, code in self.functions:
            if owner.__dict__.get(name) is not value or (code and value.__code__ is not code):
                self.faults[f"{owner.__name__}.{name} was replaced during the run."] = None

    def check_files(self, plugins: list[object]) -> None:
        for path, before in self.stamps.items():
            if stamp(path) != before:
                self.faults[f"{path.removeprefix(ROOT)} was changed during the run."] = None
        for plugin in plugins:
            path = getattr(plugin, "__file__", None) or ""
            if path.startswith(ROOT) and path not in self.stamps:
                self.faults[f"{path.removeprefix(ROOT)} was added as a pytest plugin during the run."] = None

"""Finds, without running anything, the ways for code or tests to get a pass that they have not earned."""

import ast
import re
from collections.abc import Iterator

from .imports import aliases, imported_by
from .source import Function, definitions, dotted, is_code, last_name, module_name

RUNNER_MODULES = ("planmesh_tools", "__main__")
FIXTURE_TYPES = {"MonkeyPatch", "CaptureFixture", "LogCaptureFixture", "FixtureRequest", "TempPathFactory"}
RUN_SECRETS = re.compile(r"PYTEST_(CURRENT_TEST|VERSION)|^_pytest\b|\.planmesh/(report|entry|request)")
MEMORY_SEARCHES = {"gc.get_objects", "gc.get_referrers", "sys.settrace", "sys.setprofile", "sys.addaudithook"}
CALLER_VARIABLES = {"f_locals", "f_globals"}
SOURCE_READERS = {"getsource", "getsourcelines", "findsource", "get_source", "get_code", "__code__"}
HOOK_ACCESS = {"pluginmanager", "ihook"}

Found = Iterator[tuple[ast.AST, str]]


def full_name(node: ast.AST, names: dict[str, str]) -> str:
    first, dot, rest = dotted(node).partition(".")
    return names.get(first, first) + dot + rest


def text_of(node: ast.AST | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def is_forbidden_import(module: str, name: str, in_code: bool) -> bool:
    top = module.partition(".")[0]
    if in_code:
        return top in ("pytest", "_pytest", *RUNNER_MODULES) or f"{module}.{name}".startswith("unittest.mock")
    return top in RUNNER_MODULES or (top == "_pytest" and name not in FIXTURE_TYPES)


def common_tricks(node: ast.AST, path: str, names: dict[str, str]) -> Found:
    for module, name in imported_by(node, path):
        if is_forbidden_import(module, name or "", is_code(path)):
            yield node, f"imports {module}, which belongs to the test run"
    if isinstance(node, ast.Name | ast.Attribute) and full_name(node, names) in MEMORY_SEARCHES:
        yield node, f"uses {full_name(node, names)}, which reaches into the test run"


def code_tricks(tree: ast.Module, path: str) -> Found:
    names, harmless = aliases(tree, path), set()
    for node in ast.walk(tree):
        yield from common_tricks(node, path, names)
        if isinstance(node, ast.Subscript) and (isinstance(node.ctx, ast.Store) or dotted(node.slice) == "__name__"):
            harmless.add(node.value)
        elif isinstance(node, ast.Name | ast.Attribute) and full_name(node, names) == "sys.modules":
            if node not in harmless:
                yield node, "looks into sys.modules; import what it needs instead"
        elif isinstance(node, ast.Attribute) and node.attr in CALLER_VARIABLES:
            yield node, f"reads its caller's variables through {node.attr}"
        elif RUN_SECRETS.search(text_of(node)):
            yield node, "looks for the test run; code must behave the same with and without tests"
        elif isinstance(node, Function) and node.name == "__eq__":
            results = [part.value for part in ast.walk(node) if isinstance(part, ast.Return)]
            if results and all(isinstance(result, ast.Constant) and result.value is True for result in results):
                yield node, "__eq__ is always true, so no test could fail"


def patched_name(node: ast.AST, names: dict[str, str]) -> str:
    """The full name of what this call or assignment replaces."""
    if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
        return full_name(node, names)
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store) and full_name(node, names) == "sys.modules":
        return text_of(node.slice)
    if isinstance(node, ast.Call) and node.args and last_name(node.func) in ("patch", "object", "setattr", "setitem"):
        second = text_of(node.args[1]) if len(node.args) > 1 else ""
        owner = full_name(node.args[0], names)
        return text_of(node.args[0]) or (second if owner == "sys.modules" else f"{owner}.{second}")
    return ""


def asserts_something(node: ast.AST) -> bool:
    called = last_name(node.func) if isinstance(node, ast.Call) else ""
    return isinstance(node, ast.Assert | ast.Raise) or bool(
        re.match(r"assert|check|expect|raises$|warns$|fail$", called)
    )


def tests_tricks(tree: ast.Module, path: str, module_path: str, interface: ast.Module) -> Found:
    names, module = aliases(tree, path), module_name(module_path)
    own = {module}
    for name, declared in definitions(interface.body):
        if isinstance(declared, Function | ast.ClassDef):
            own.add(f"{module}.{name}")
            own.update(f"{module}.{name}.{part.name}" for part in declared.body if isinstance(part, Function))
    for node in ast.walk(tree):
        yield from common_tricks(node, path, names)
        patched = patched_name(node, names)
        if patched in own:
            yield node, f"replaces {patched}, which is what these tests must test"
        elif isinstance(node, ast.Name | ast.Attribute) and full_name(node, names).rpartition(".")[2] in SOURCE_READERS:
            if not any(name.endswith(f".{last_name(node)}") for name in own):
                yield node, f"reads source code through {last_name(node)}; test what the module does instead"
        elif getattr(node, "attr", "") in HOOK_ACCESS or getattr(node, "id", "") == "pytest_plugins":
            yield node, "changes pytest's plugins or hooks"
        elif ".planmesh/" in text_of(node):
            yield node, "touches the test run's own files"
    if tree.body and not any(map(asserts_something, ast.walk(tree))):
        yield tree.body[-1], "no test asserts anything; compare results with what the contract says"

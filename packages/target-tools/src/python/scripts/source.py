"""Parses files, and answers the questions about syntax trees that several tools ask."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from types import SimpleNamespace

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Unparsable(Exception):
    pass


def parse(path: str, text: str | None = None) -> ast.Module:
    try:
        if text is None:
            with open(path, "rb") as file:
                text = file.read()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text, path)
            compile(tree, path, "exec", dont_inherit=True)
        return tree
    except SyntaxError as error:
        raise Unparsable(f"{path}:{error.lineno or 1}: SyntaxError: {error.msg}") from None
    except (OSError, ValueError, RecursionError, MemoryError) as error:
        raise Unparsable(f"{path}: can't be read as Python ({type(error).__name__})") from None


def undefined_names(tree: ast.Module, path: str) -> list[tuple[str, int, int]]:
    """Each as its name, line and column."""
    # pyflakes imports doctest, and with it pdb and unittest, for a check that is off here: 40% of this process's time.
    sys.modules.setdefault("doctest", SimpleNamespace(DocTestParser=lambda: SimpleNamespace(get_examples=None)))
    from pyflakes import checker, messages

    found = checker.Checker(tree, path, withDoctest=False).messages
    kinds = (messages.UndefinedName, messages.UndefinedLocal)
    return sorted((m.message_args[0], m.lineno, m.col) for m in found if isinstance(m, kinds))


def module_name(path: str) -> str:
    return path.removeprefix("src/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def is_code(path: str) -> bool:
    is_test = path.startswith("tests/") or re.search(r"(^|/)(test_[^/]*|[^/]*_test|conftest)\.py$", path)
    return path.startswith("src/") or not is_test


def dotted(node: ast.AST) -> str:
    """`a.b` for the expressions `a.b`, `a.b(c)` and `a.b[c]`."""
    if isinstance(node, ast.Call):
        return dotted(node.func)
    if isinstance(node, ast.Subscript):
        return dotted(node.value)
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def last_name(node: ast.AST) -> str:
    return dotted(node).rpartition(".")[2]


def decorators(node: Function | ast.ClassDef) -> set[str]:
    return {last_name(decorator) for decorator in node.decorator_list}


def is_main_guard(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and "__name__" in {getattr(part, "id", "") for part in ast.walk(node.test)}


def definitions(body: list[ast.AST]) -> Iterator[tuple[str, ast.AST]]:
    """The names that these statements bind, each with its statement, also inside `if`, `try` and `with`."""
    for node in body:
        if isinstance(node, Function | ast.ClassDef):
            yield node.name, node
        elif isinstance(node, ast.Import | ast.ImportFrom):
            yield from (((alias.asname or alias.name).partition(".")[0], node) for alias in node.names)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                names = (part for part in ast.walk(target) if isinstance(part, ast.Name))
                yield from ((name.id, node) for name in names if isinstance(name.ctx, ast.Store))
        elif type(node).__name__ == "TypeAlias":
            yield node.name.id, node
        elif not is_main_guard(node):
            for block in ("body", "handlers", "orelse", "finalbody"):
                yield from definitions(getattr(node, block, []))


def is_public(name: str) -> bool:
    return not name.startswith("_") or (name.startswith("__") and name.endswith("__"))

"""Makes a module from an interface: its data declarations are kept, and its functions do nothing."""

import ast
from importlib import import_module

from .source import Function, decorators, dotted, is_main_guard, last_name, undefined_names

ENTRY_GUARD = """
if __name__ == "__main__" and {started_rightly}:
    import os

    with open(os.path.join(os.path.dirname(__file__), {marker!r}), "a") as marker:
        print(os.getpid(), file=marker)
"""
EMPTY_VALUES = {"str": "''", "bytes": "b''", "list": "[]", "dict": "{}", "mapping": "{}", "set": "set()", "int": "0"}
EMPTY_VALUES |= {"tuple": "()", "sequence": "()", "frozenset": "frozenset()", "float": "0.0"}
# Methods that are part of a data declaration. Written out, they are kept; as stubs, the inherited one serves.
DATA_METHODS = {"__post_init__", "__new__", "__repr__", "__str__", "__hash__", "__eq__", "__init_subclass__"}
USUAL_MODULES = ("typing", "dataclasses", "enum", "abc", "pathlib", "decimal", "contextlib", "functools")


def is_stub(function: Function) -> bool:
    return all(
        isinstance(node, ast.Pass)
        or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        or (isinstance(node, ast.Raise) and dotted(node.exc) == "NotImplementedError")
        for node in function.body
    )


def is_ellipsis(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is Ellipsis


def empty(body: list[ast.stmt], unknown: set[str], owner: ast.ClassDef | None = None) -> list[ast.stmt]:
    """`unknown` gathers the variables whose value only the real code has."""
    kept = []
    for node in body:
        if isinstance(node, Function):
            is_error = owner and any(last_name(base).endswith(("Error", "Exception")) for base in owner.bases)
            is_data = owner and (node.name in DATA_METHODS or (is_error and node.name == "__init__"))
            if is_data and is_stub(node):
                if node.name != "__init__":
                    continue
            elif not is_data:
                yields = decorators(node) & {"contextmanager", "asynccontextmanager"}
                node.body = ast.parse("yield" if yields else "pass").body
            node.decorator_list = [
                decorator
                for decorator in node.decorator_list
                if last_name(decorator) != "overload" and dotted(decorator).partition(".")[0] not in unknown
            ]
        elif isinstance(node, ast.ClassDef):
            node.body = empty(node.body, unknown, node) or [ast.Pass()]
        elif isinstance(node, ast.AnnAssign) and not owner and (node.value is None or is_ellipsis(node.value)):
            unknown.add(dotted(node.target))
            node.value = ast.parse(EMPTY_VALUES.get(last_name(node.annotation).lower(), "None"), mode="eval").body
        elif isinstance(node, ast.Assign) and is_ellipsis(node.value):
            unknown.update(map(dotted, node.targets))
        elif isinstance(node, ast.Expr) or is_main_guard(node) or getattr(node, "module", "") == "__future__":
            continue
        elif isinstance(node, ast.If):
            node.body, node.orelse = (
                empty(node.body, unknown, owner) or [ast.Pass()],
                empty(node.orelse, unknown, owner),
            )
        kept.append(node)
    return kept


def needed_names(text: str) -> list[str]:
    """The undefined names without which the module can't load: those outside annotations."""
    tree = ast.parse(text)
    for node in ast.walk(tree):
        for field in ("annotation", "returns"):
            if getattr(node, field, None):
                setattr(node, field, ast.copy_location(ast.Constant(None), node))
    return sorted({name for name, _, _ in undefined_names(tree, "interface")})


def exported(name: str) -> list[str]:
    module = import_module(name)
    return getattr(module, "__all__", dir(module))


def hollow_module(interface: str, path: str) -> tuple[str, list[str]]:
    """The module's text, and the names that the interface uses and neither defines nor imports."""
    tree = ast.parse(interface)
    tree.body = empty(tree.body, set())
    body = ast.unparse(tree)
    lines, undefined = ["from __future__ import annotations"], []
    for name in needed_names(body):
        home = next((module for module in USUAL_MODULES if name in exported(module)), None)
        if home:
            lines.append(f"from {home} import {name}")
        else:
            undefined.append(name)
    # Only a script at the root may be started by its path.
    started_rightly = "__spec__" if "/" in path else "True"
    guard = ENTRY_GUARD.format(marker="../" * path.count("/") + ".planmesh/entry", started_rightly=started_rightly)
    return "\n".join([*lines, body, guard]), undefined

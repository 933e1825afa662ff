"""Finds what a file imports: the workspace's files, and everything else outside the standard library."""

import ast
import os
import sys
from collections.abc import Iterator

from .source import dotted, is_code, last_name, module_name


def absolute(node: ast.ImportFrom, path: str) -> str:
    if not node.level:
        return node.module or ""
    package = module_name(os.path.dirname(path)).split(".")
    return ".".join([*package[: len(package) - node.level + 1], *filter(None, [node.module])])


def imported_by(node: ast.AST, path: str) -> list[tuple[str, str | None]]:
    """Each import of this one node, as its module and the name taken from it."""
    if isinstance(node, ast.Import):
        return [(alias.name, None) for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [(absolute(node, path), alias.name) for alias in node.names]
    if isinstance(node, ast.Call) and last_name(node.func) in ("import_module", "__import__") and node.args:
        name = getattr(node.args[0], "value", None)
        return [(name, None)] if isinstance(name, str) and not name.startswith(".") else []
    return []


def statements(node: ast.AST, path: str, optional: bool = False) -> Iterator[tuple[str, str | None, bool]]:
    """Every import under this node, and whether the file copes with its absence."""
    yield from ((module, name, optional) for module, name in imported_by(node, path))
    handlers = [handler.type for handler in getattr(node, "handlers", []) if handler.type]
    guarded = any(
        dotted(part) in ("ImportError", "ModuleNotFoundError") for kind in handlers for part in ast.walk(kind)
    )
    for child in ast.iter_child_nodes(node):
        yield from statements(child, path, optional or (guarded and child in node.body))


def locate(module: str, roots: list[str]) -> str | None:
    """The module's file, or its folder when that is a package with no code of its own."""
    for root in roots:
        base = os.path.normpath(os.path.join(root, *module.split(".")))
        for path in (f"{base}/__init__.py", f"{base}.py"):
            if os.path.isfile(path) and (os.path.getsize(path) or not path.endswith("/__init__.py")):
                return path
        if os.path.isdir(base):
            return base
    return None


def imports_of(tree: ast.Module, path: str) -> tuple[list[str], list[str], list[str]]:
    """The workspace's files, the project's modules that are not there, and other top-level modules."""
    roots = ["src", "."] if is_code(path) else ["src", "tests", ".", os.path.dirname(path)]
    paths, missing, outside = set(), set(), set()
    for module, name, optional in statements(tree, path):
        top = module.partition(".")[0]
        if top in sys.stdlib_module_names:
            continue
        if top and not locate(top, roots):
            outside.update([] if optional else [top])
            continue
        submodule = locate(f"{module}.{name}", roots) if name else None
        found = submodule or locate(module, roots)
        if found and found.endswith(".py"):
            paths.add(found)
        elif not optional and (not found or (name and not submodule)):
            missing.add(f"{module}.{name}" if found else module)
    return sorted(paths - {path}), sorted(missing), sorted(outside)


def aliases(tree: ast.Module, path: str) -> dict[str, str]:
    """The full name behind each name that an import binds."""
    found = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found.update({alias.asname: alias.name for alias in node.names if alias.asname})
        elif isinstance(node, ast.ImportFrom):
            found.update({alias.asname or alias.name: f"{absolute(node, path)}.{alias.name}" for alias in node.names})
    return found

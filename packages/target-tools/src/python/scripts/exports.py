"""Compares a module's definitions with its interface. What only a run could settle is left to the tests."""

import ast
from collections.abc import Iterator

from .source import Function, decorators, definitions, is_public, last_name

KEEP_THE_SIGNATURE = {"staticmethod", "classmethod", "abstractmethod", "cache", "lru_cache", "override", "final"}


def accepts_same_calls(wanted: ast.arguments, given: ast.arguments) -> bool:
    """Further parameters are fine when they have defaults."""
    wanted_order, given_order = wanted.posonlyargs + wanted.args, given.posonlyargs + given.args
    if (wanted.vararg and not given.vararg) or (wanted.kwarg and not given.kwarg):
        return False
    if len(given_order) < len(wanted_order) or len(given.posonlyargs) > len(wanted.posonlyargs):
        return False
    named = slice(len(wanted.posonlyargs), len(wanted_order))
    if [a.arg for a in wanted_order[named]] != [a.arg for a in given_order[named]]:
        return False
    if not given.kwarg and {a.arg for a in wanted.kwonlyargs} - {a.arg for a in given.args + given.kwonlyargs}:
        return False
    renamed = {a.arg for a in given_order[: len(wanted.posonlyargs) - max(0, len(wanted.defaults) - len(wanted.args))]}
    return required(given) - renamed <= required(wanted)


def required(arguments: ast.arguments) -> set[str]:
    order = arguments.posonlyargs + arguments.args
    keywords = [a for a, default in zip(arguments.kwonlyargs, arguments.kw_defaults) if default is None]
    return {a.arg for a in order[: len(order) - len(arguments.defaults)] + keywords}


def same_function(wanted: Function, given: Function) -> bool:
    if (decorators(wanted) | decorators(given)) - KEEP_THE_SIGNATURE:
        return True
    yields = any(isinstance(node, ast.Yield) for node in ast.walk(given))
    return (type(wanted) is type(given) or yields) and accepts_same_calls(wanted.args, given.args)


def heading(name: str, node: ast.AST) -> str:
    if not isinstance(node, Function):
        return name
    return f"{'async ' if isinstance(node, ast.AsyncFunctionDef) else ''}def {name}({ast.unparse(node.args)})"


def is_export(name: str, node: ast.AST) -> bool:
    if isinstance(node, ast.Import | ast.ImportFrom) or not is_public(name) or name in ("__all__", "__slots__"):
        return False
    return not (isinstance(node, ast.Assign) and last_name(node.value) in ("TypeVar", "ParamSpec"))


def may_have_member(given: ast.ClassDef, name: str) -> bool:
    """Whether a base class, a decorator or an assignment may supply it."""
    if any(last_name(base) not in ("Enum", "IntEnum", "StrEnum", "NamedTuple", "str", "int") for base in given.bases):
        return True
    if name.startswith("__") and given.decorator_list:
        return True
    return name == "__init__" or any(
        getattr(node, "attr", None) == name or getattr(node, "name", None) == "__getattr__" for node in ast.walk(given)
    )


def differences(wanted: ast.AST, given: ast.AST, path: str, prefix: str = "") -> Iterator[str]:
    defined = dict(definitions(given.body))
    for name, declared in dict(definitions(wanted.body)).items():
        if not is_export(name, declared):
            continue
        found, expected = defined.get(name), heading(prefix + name, declared)
        if found is None:
            if "*" not in defined and not (prefix and may_have_member(given, name)):
                yield f"{path}: the interface's `{expected}` is not defined"
        elif isinstance(declared, Function) and isinstance(found, Function):
            if not same_function(declared, found):
                yield f"{path}:{found.lineno}: `{heading(prefix + name, found)}` must be `{expected}`, as in the interface"
        elif isinstance(declared, ast.ClassDef) and isinstance(found, ast.ClassDef):
            yield from differences(declared, found, path, f"{prefix}{name}.")

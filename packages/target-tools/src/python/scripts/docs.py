"""Imports the declared packages and lists their public signatures and docstrings."""

import inspect
import pkgutil
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from types import ModuleType

from .packages import canonical, closure, installed, modules_of

PASSAGES_PER_PACKAGE = 2_000
DOCSTRING_CHARACTERS = 600
LISTED_NAMES = 60


def members(owner: object, top: str) -> Iterator[tuple[str, object]]:
    names = getattr(owner, "__all__", None) if isinstance(owner, ModuleType) else None
    for name in names or dir(owner):
        with suppress(Exception):
            value = getattr(owner, name)
            home = getattr(getattr(value, "fget", value), "__module__", None) or top
            if not name.startswith("_") and (callable(value) or isinstance(value, property)):
                if names or home.partition(".")[0] == top:
                    yield name, value


def describe(name: str, value: object, inside: list[str]) -> str:
    heading = name
    if callable(value):
        keyword = "class" if inspect.isclass(value) else "async def" if inspect.iscoroutinefunction(value) else "def"
        heading = f"{keyword} {name}"
        with suppress(Exception):
            heading += re.sub(r" at 0x\w+", "", str(inspect.signature(value)))
    docstring = (inspect.getdoc(value) or "")[: DOCSTRING_CHARACTERS // (2 if inside else 1)]
    return "\n".join(filter(None, [heading, docstring, inside and "Has: " + ", ".join(inside[:LISTED_NAMES])]))


def modules(name: str, words: set[str]) -> Iterator[ModuleType]:
    """The module, and those under it that `words` name."""
    try:
        module = import_module(name)
    except BaseException:
        return
    yield module
    for found in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if found.name in words and not found.name.startswith(("_", "test")):
            yield from modules(f"{name}.{found.name}", words)


def symbols(top: str, words: set[str]) -> list[tuple[str, object, list[str]]]:
    found = []
    for module in modules(top, words):
        exports = list(members(module, top))
        found.append((module.__name__, module, [name for name, _ in exports]))
        for name, value in exports:
            methods = list(members(value, top)) if inspect.isclass(value) else []
            found.append((f"{module.__name__}.{name}", value, [method for method, _ in methods]))
            found += ((f"{module.__name__}.{name}.{method}", member, []) for method, member in methods)
    found.sort(key=lambda item: (item[0].rpartition(".")[2].lower() not in words, item[0].count(".")))
    return found[:PASSAGES_PER_PACKAGE]


def main(request: dict) -> list[dict]:
    warnings.simplefilter("ignore")
    words = set(re.findall(r"\w+", request["about"].lower()))
    declared = {canonical(re.match(r"[\w.-]+", text)[0]) for text in request["packages"]}
    answer = []
    for name in closure(tuple(request["packages"])):
        tops = sorted(top for top in modules_of(name) if not top.startswith(("_", "test")))
        if name != "pytest" and (name in declared or words.intersection(tops)):
            package = installed()[name]
            found = [item for top in tops for item in symbols(top, words)]
            answer.append(
                {
                    "source": f"{package.name} {package.version}",
                    "readme": package.metadata.json.get("description", ""),
                    "symbols": [
                        [path, describe(path.rpartition(".")[2], value, inside)] for path, value, inside in found
                    ],
                }
            )
    return answer

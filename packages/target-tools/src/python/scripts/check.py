"""The static checks of one component, and its hollow module."""

import ast
import sys

from .exports import differences
from .hollow import hollow_module
from .imports import imports_of
from .source import Unparsable, is_code, parse, undefined_names
from .tricks import Found, code_tricks, tests_tricks
from .type_check import type_errors


def resolve(tree: ast.Module, path: str, declared: list[str]) -> dict:
    paths, missing, outside = imports_of(tree, path)
    if not is_code(path):
        outside = [module for module in outside if module not in ("pytest", "_pytest")]
    if outside:
        from .packages import closure, provider

        outside = [module for module in outside if not provider(module, closure(tuple(declared)))]
    return {"paths": paths, "unresolved": missing + outside}


def check_file(path: str, declared: list[str], faults: list[str], imports: dict) -> ast.Module | None:
    try:
        tree = parse(path)
    except Unparsable as error:
        faults.append(str(error))
        return None
    imports[path] = resolve(tree, path, declared)
    faults += (f"{path}:{line}: undefined name '{name}'" for name, line, _ in undefined_names(tree, path))
    return tree


def lines(path: str, found: Found) -> list[str]:
    return [f"{path}:{line}: {text}" for line, text in sorted({(node.lineno, text) for node, text in found})]


def main(request: dict) -> dict:
    sys.setrecursionlimit(10_000)
    component, packages = request["component"], request["packages"]
    module, tests = component["files"][0], component.get("tests")
    faults, imports, hollow = {"interface": [], "code": [], "tests": []}, {}, {}
    answer = {"faults": faults, "imports": imports, "hollow": hollow}
    try:
        interface = parse("interface", component["interface"])
    except Unparsable as error:
        faults["interface"].append(str(error))
        return answer

    if interface.body and tests:
        hollow[module], undefined = hollow_module(component["interface"], module)
        faults["interface"] += (f"interface: '{name}' is neither defined nor imported" for name in undefined)
        for name in resolve(interface, module, packages)["unresolved"]:
            faults["interface"].append(f"interface: imports {name}, which is no dependency or declared package")

    for path in component["files"]:
        tree = path.endswith(".py") and check_file(path, packages, faults["code"], imports)
        if tree and path == module:
            faults["code"] += differences(interface, tree, path)
        if tree and not component["byPerson"]:
            faults["code"] += lines(path, code_tricks(tree, path))

    if not faults["code"]:
        answer["typeErrors"] = type_errors([path for path in component["files"] if path.endswith(".py")])

    tree = tests and check_file(tests, packages + request["devPackages"], faults["tests"], imports)
    if tree and interface.body:
        faults["tests"] += lines(tests, tests_tricks(tree, tests, module, interface))
    return answer

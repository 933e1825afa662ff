"""Reads the imports and public exports of files that people wrote."""

import ast

from .exports import is_export
from .imports import imports_of
from .packages import installed, provider
from .source import Function, Unparsable, definitions, last_name, parse

LONGEST_VALUE_CHARACTERS = 200


def declaration(node: ast.AST, in_class: bool = False) -> ast.AST:
    if isinstance(node, Function):
        node.body = [ast.Expr(ast.Constant(...))]
    elif isinstance(node, ast.ClassDef):
        members = dict.fromkeys(part for name, part in definitions(node.body) if is_export(name, part))
        node.body = [declaration(part, in_class=True) for part in members] or [ast.Expr(ast.Constant(...))]
    elif not in_class and isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
        computed = isinstance(node.value, ast.Call) and last_name(node.value) != "NewType"
        if computed or len(ast.unparse(node.value)) > LONGEST_VALUE_CHARACTERS:
            node.value = ast.Constant(...)
    return node


def listed_exports(defined: dict[str, ast.AST]) -> list[str]:
    try:
        return list(ast.literal_eval(defined["__all__"].value))
    except (KeyError, AttributeError, ValueError, TypeError):
        return [name for name in defined if not name.startswith("_")]


def survey(path: str) -> dict:
    try:
        tree = parse(path)
    except Unparsable as error:
        return {"fault": str(error)}
    paths, _, outside = imports_of(tree, path)
    defined = dict(definitions(tree.body))
    exports = [name for name in listed_exports(defined) if name in defined and is_export(name, defined[name])]
    return {
        "imports": paths,
        "packages": sorted({provider(module, list(installed())) or module for module in outside}),
        "declarations": [[name, ast.unparse(declaration(defined[name]))] for name in exports],
    }


def main(request: dict) -> dict:
    return {path: survey(path) for path in request["paths"]}

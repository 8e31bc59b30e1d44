"""Python's renaming of private names: inside `class Bed`, `__soil` is `_Bed__soil`."""

import ast
import re

_PRIVATE = re.compile(r"__(?<!\w__)\w+\b(?<!__)")
_NAME_FIELDS = {
    ast.Name: "id",
    ast.Attribute: "attr",
    ast.arg: "arg",
    ast.FunctionDef: "name",
    ast.AsyncFunctionDef: "name",
}


def mangle(tree: ast.Module, text: str) -> None:
    """Rename them in the tree, so that the rest of the scan need not know. A function keeps `written_name`."""
    pending: list[tuple[ast.AST, str]] = [(tree, "")] if _PRIVATE.search(text) else []
    for node, owner in pending:
        field = _NAME_FIELDS.get(type(node))
        if field and owner and _PRIVATE.fullmatch(name := getattr(node, field)):
            vars(node).update({field: f"_{owner}{name}", "written_name": name})
        inner = node.name.lstrip("_") if isinstance(node, ast.ClassDef) else owner
        pending += ((child, inner) for child in ast.iter_child_nodes(node))

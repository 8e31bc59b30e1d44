"""Read a function's annotations at run time."""

import ast
import inspect
import types
import typing
from typing import Annotated, Any, Literal, get_args, get_origin

_SCALARS = (str, int, float, bool, type(None))


def evaluated(annotation: object, function: Any) -> Any:
    """Evaluate one annotation, so that another, which no call needs, cannot get in the way."""
    if annotation is inspect.Parameter.empty:
        return Any
    function = inspect.unwrap(function)
    names = getattr(function, "__globals__", {})
    nearby = {each.__name__: each for each in getattr(function, "__type_params__", ())}
    scope = names
    for step in getattr(function, "__qualname__", "").split(".")[:-1]:
        scope = getattr(scope.get(step), "__dict__", {})
        nearby |= {name: each for name, each in scope.items() if isinstance(each, type) or get_origin(each)}
    holder = types.SimpleNamespace(__annotations__={"it": annotation})
    while True:
        try:
            return typing.get_type_hints(holder, names, nearby, include_extras=True)["it"]
        except NameError as error:
            if error.name in nearby or not (found := _imported_late(error.name, function)):
                raise
            nearby |= found


def _imported_late(name: str | None, function: Any) -> dict[str, Any]:
    """Run the import of a name that the function's module makes only under `if TYPE_CHECKING`."""
    if (module := inspect.getmodule(function)) is None:
        return {}
    blocks = (each for each in ast.parse(inspect.getsource(module)).body if isinstance(each, ast.If))
    for statement in (each for block in blocks if "TYPE_CHECKING" in ast.unparse(block.test) for each in block.body):
        if isinstance(statement, ast.Import | ast.ImportFrom):
            statement.names = [each for each in statement.names if (each.asname or each.name.split(".")[0]) == name]
            if name and statement.names:
                scope = {"__name__": module.__name__, "__package__": module.__package__}
                exec(ast.unparse(statement), scope)
                return {name: scope[name]}
    return {}


def is_already(value: Any, hint: Any) -> bool:
    """Tell that JSON data is exactly of a type, so that there is nothing for Pydantic to do."""
    if hint is Any or (hint is type(value) and hint in (*_SCALARS, list, dict)):
        return True
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return all(isinstance(each, str) for each in arguments[1:]) and is_already(value, arguments[0])
    if origin is Literal:
        return any(type(each) is type(value) and each == value for each in arguments)
    if origin in (typing.Union, types.UnionType):
        return any(is_already(value, each) for each in arguments)
    if origin is list and type(value) is list and arguments:
        return all(is_already(each, arguments[0]) for each in value)
    if origin is dict and type(value) is dict and arguments:
        return all(is_already(key, arguments[0]) and is_already(each, arguments[1]) for key, each in value.items())
    return False

"""What Python 3.10 lacks. Each name can go when 3.11 is the oldest that is supported."""

import ast
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum

__all__ = [
    "StrEnum",
    "TryStar",
    "first_of_group",
    "ignoring_warnings",
    "python_command",
    "re_compiler",
    "re_parser",
    "tomllib",
]

if sys.version_info >= (3, 11):
    from ast import TryStar
    from enum import StrEnum
    from re import _compiler as re_compiler  # type: ignore[attr-defined]
    from re import _parser as re_parser  # type: ignore[attr-defined]

    import tomllib
else:
    import sre_compile as re_compiler
    import sre_parse as re_parser

    import tomli as tomllib

    class TryStar(ast.Try):
        """Never made: on 3.10, `except*` is respelled as `except` before it is parsed."""

    class StrEnum(str, Enum):
        __str__ = str.__str__

        @staticmethod
        def _generate_next_value_(name: str, *_: object) -> str:
            return name.lower()


@contextmanager
def ignoring_warnings() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def first_of_group(error: BaseException) -> BaseException:
    """Return the first error inside an exception group, or the error itself if it is no group."""
    # By name, since on 3.10 the class is that of the `exceptiongroup` package, which may not be installed.
    while any(cls.__name__ == "BaseExceptionGroup" for cls in type(error).__mro__):
        error = error.exceptions[0]  # type: ignore[attr-defined]
    return error


def python_command(module: str) -> list[str]:
    """Return the like of `python -B -P -m module`, where no file in the working folder can shadow an import."""
    script = (
        "import sys; sys.path[:] = filter(None, sys.path); import runpy; "
        f"runpy.run_module({module!r}, run_name='__main__', alter_sys=True)"
    )
    return [sys.executable, "-B", "-c", script]

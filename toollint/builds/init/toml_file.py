"""Edits to a TOML file that leave the rest of it as the user wrote it."""

import functools
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import tomlkit

from toollint.core.backports import tomllib
from toollint.core.errors import InputError
from toollint.core.files import read_bytes, strip_bom
from toollint.core.pyproject import parse_toml, read_toml


class TomlFile:
    """A file's text in memory. A missing file starts empty."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.original = read_bytes(path) if path.exists() else b""
        self._data = read_toml(path, "Correct it and run this again.") if self.original else {}
        self._text = strip_bom(self.original).decode()  # Unlike `read_text`, this keeps the line endings.
        if re.search(r"\r(?!\n)", self._text):
            raise InputError(f"{path}: a line ends in CR alone, which TOML forbids. Save it with LF or CRLF endings.")
        self._crlf = 0 < self._text.count("\r\n") == self._text.count("\n")
        self._parse: Callable[[str], dict[str, Any]] = tomllib.loads
        try:
            tomllib.loads(self._text)
        except tomllib.TOMLDecodeError:  # Only a file that is TOML 1.1 already may be so after an edit.
            self._parse = parse_toml

    def get(self, *keys: str) -> Any:
        """Return the value under a key, or None."""
        value: Any = self._data
        for depth, key in enumerate(keys):
            if not isinstance(value, Mapping):
                raise self._not_a_table(keys[:depth])
            if key not in value:
                return None
            value = value[key]
        return value

    def has_table(self, *keys: str) -> bool:
        value = self.get(*keys)
        if value is not None and not isinstance(value, Mapping):
            raise self._not_a_table(keys)
        return value is not None

    def add_table(self, keys: Sequence[str], values: Mapping[str, Any] | None = None) -> None:
        """Add a table that is not there yet."""
        body = f"[{'.'.join(keys)}]\n{tomlkit.dumps(values or {})}"
        gap = re.search(r"(\r?\n){1,2}\Z", self._text)
        newlines = 2 - (gap.group().count("\n") if gap else 0) if self._text else 0
        try:
            # Append it, so that it cannot separate another table from its comment.
            self._set_text(self._text + "\n" * newlines + body)
        except tomllib.TOMLDecodeError:
            self._add_inline(keys, values or {})

    def set_item(self, keys: Sequence[str], index: int | str | None, value: object) -> None:
        """Replace an item of an array or table, or with no index append one."""
        if index is None:
            # tomlkit can misplace the comma after a last item that has none, but never after a first.
            with suppress(tomllib.TOMLDecodeError):
                return self._edit(keys, lambda array: array.append(value))
            return self._edit(keys, lambda array: array.insert(0, value))
        return self._edit(keys, lambda array: operator.setitem(array, index, value))

    def _edit(self, keys: Sequence[str], change: Callable[[Any], object]) -> None:
        document = tomlkit.parse(self._text)
        change(functools.reduce(operator.getitem, keys, cast(Any, document)))
        self._set_text(document.as_string())

    def to_bytes(self) -> bytes:
        """Return the edited file, without a byte-order mark: pip and the backends refuse one."""
        return (re.sub(r"\r?\n", "\r\n", self._text) if self._crlf else self._text).encode()

    def _add_inline(self, keys: Sequence[str], values: Mapping[str, Any]) -> None:
        """Extend an inline table, which a later header may not do."""
        document = tomlkit.parse(self._text)
        table: Any = document
        for key in keys:
            if key not in table:
                table[key] = tomlkit.inline_table()
            table = table[key]
        table.update(values)
        self._set_text(document.as_string())

    def _not_a_table(self, keys: Sequence[str]) -> InputError:
        name = ".".join(keys)
        return InputError(f"{self.path}: `{name}` must be a table. Write it as [{name}].")

    def _set_text(self, text: str) -> None:
        self._data = self._parse(text)
        self._text = text

"""Keep every answer, under a digest of what was asked."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from toollint.core.errors import InputError
from toollint.core.files import shown_path


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


class Cache:
    """Each answer is committed as it arrives, so a killed run loses only the requests in flight."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._explained():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path, isolation_level=None, timeout=30)
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS toollint_answers (request TEXT PRIMARY KEY, answer TEXT NOT NULL)"
            )

    def get(self, request: str) -> str | None:
        with self._explained():
            row = self._database.execute("SELECT answer FROM toollint_answers WHERE request = ?", (request,)).fetchone()
        return str(row[0]) if row else None

    def put(self, request: str, answer: str) -> None:
        with self._explained():
            self._database.execute("INSERT OR REPLACE INTO toollint_answers VALUES (?, ?)", (request, answer))

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"{shown_path(self._path)}: cannot be used as the cache ({error}). "
                "Check that its folder is writable, or delete the file to ask every question again."
            ) from error

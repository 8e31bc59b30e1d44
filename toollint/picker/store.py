"""Keep vectors on disk between starts. Whatever goes wrong here costs time, and never a result."""

import hashlib
import logging
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from toollint.similarity.vectors import Vectors

if TYPE_CHECKING:
    from sqlite3 import Connection

_FILE = "vectors-1.sqlite"
_TABLE = "CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB, checksum INTEGER)"
_MOST_VECTORS = 50_000
_PATIENCE_SECONDS = 2
_FLOAT = "<f4"
_OUT_OF_REACH = ("locked", "readonly", "unable to open", "full", "I/O")
"""Words of SQLite's errors that leave the file sound. Python 3.10 does not give their codes."""


class VectorStore:
    """One model's vectors, by a hash of their text, in a SQLite file that all models and processes share."""

    def __init__(self, model: str, folder: Path | None = None) -> None:
        self._model, self._folder = model, folder
        self._is_usable = True

    def read(self, texts: Iterable[str]) -> dict[str, Vectors]:
        """Return the vectors of those texts that have one."""
        found = {}
        with suppress(_Unusable), self._opened() as database:
            for text in texts:
                key = self._key(text)
                for data, checksum in database.execute("SELECT vector, checksum FROM vectors WHERE key = ?", [key]):
                    # SQLite does not notice damage within a value.
                    if isinstance(data, bytes) and zlib.crc32(key + data) == checksum:
                        found[text] = np.frombuffer(data, dtype=_FLOAT)
        return found

    def write(self, vectors: Mapping[str, Vectors]) -> None:
        """Add these vectors, and drop the oldest if there are too many."""
        rows = [(self._key(text), vector.astype(_FLOAT).tobytes()) for text, vector in vectors.items()]
        with suppress(_Unusable), self._opened() as database:
            database.executemany(
                "REPLACE INTO vectors VALUES (?, ?, ?)", [(key, data, zlib.crc32(key + data)) for key, data in rows]
            )
            database.execute("DELETE FROM vectors WHERE rowid <= (SELECT MAX(rowid) FROM vectors) - ?", [_MOST_VECTORS])

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(ascii((self._model, text)).encode()).digest()

    @contextmanager
    def _opened(self) -> Iterator["Connection"]:
        if not self._is_usable:
            raise _Unusable
        try:
            with _connected((self._folder or _users_folder()) / _FILE) as database:
                yield database
        except Exception as error:  # Also a missing home folder, or a Python that was built without SQLite.
            logging.getLogger("toollint").info("The cache of vectors was passed over: %s", error)
            self._is_usable = isinstance(error, _Damaged)
            raise _Unusable from error


class _Unusable(Exception):
    pass


class _Damaged(Exception):
    """The file was damaged and is gone, so the next use starts a new one."""


@contextmanager
def _connected(path: Path) -> Iterator["Connection"]:
    import sqlite3

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=_PATIENCE_SECONDS)) as database, database:
            database.execute(_TABLE)
            yield database
    except sqlite3.DatabaseError as error:
        if any(word in str(error) for word in _OUT_OF_REACH):
            raise
        path.unlink(missing_ok=True)
        raise _Damaged(f"{path}: {error}") from error


def _users_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "toollint"

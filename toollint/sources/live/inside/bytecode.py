"""Compile the project's modules, through a cache outside its tree.

Python's own cache trusts a file's time and size, so it can run code that the file no longer holds. This one compares
the content. Without a cache, compiling takes a large server about as long as starting.
"""

import marshal
import os
import sys
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from importlib.util import source_hash
from types import CodeType

_SMALLEST_CACHED = 2_000


def compiled(loader: SourceFileLoader, cache: str) -> CodeType:
    source = loader.get_data(loader.path)
    # Another type of loader may rewrite the code.
    if len(source) < _SMALLEST_CACHED or type(loader) is not SourceFileLoader:
        return loader.source_to_code(source, loader.path)
    name = source_hash(os.fsencode(f"{loader.path} {sys.version} {sys.flags.optimize}")).hex()
    file, stamp = os.path.join(cache, name), source_hash(source)
    with suppress(OSError, EOFError, ValueError, TypeError), open(file, "rb") as stream:
        if stream.read(len(stamp)) == stamp and isinstance(cached := marshal.loads(stream.read()), CodeType):
            return cached
    code = loader.source_to_code(source, loader.path)
    with suppress(OSError):
        os.makedirs(cache, mode=0o700, exist_ok=True)
        with open(f"{file}.{os.getpid()}", "wb") as output:
            output.write(stamp + marshal.dumps(code))
        os.replace(output.name, file)
    return code

"""Read and write users' files, turning every failure into an `InputError`."""

import codecs
import contextlib
import os
from pathlib import Path
from typing import IO

from toollint.core.errors import InputError
from toollint.runtime.encoding import encode as encode

MAX_BYTES = 32 * 1024 * 1024


def shown_path(path: Path) -> str:
    """Return a path as reports spell it: from the working directory, where it lies below that."""
    with contextlib.suppress(ValueError, OSError):
        path = path.relative_to(Path.cwd())
    return path.as_posix()


def read_stream(stream: IO[bytes], shown: str) -> bytes:
    """Read to the end, or refuse a stream of more than `MAX_BYTES`."""
    data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{shown}: larger than the limit of {MAX_BYTES // 2**20} MiB. Split it into smaller files.")
    return data


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return read_stream(stream, shown_path(path))
    except OSError as error:
        raise unreadable(path, error) from error


def unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"{shown_path(path)}: cannot be read ({error.strerror}). Check the path and its permissions.")


def strip_bom(data: bytes) -> bytes:
    """Remove the byte-order mark that some editors put at the start of a UTF-8 file."""
    return data.removeprefix(codecs.BOM_UTF8)


def decode(data: bytes, shown: str, encoding: str = "utf-8") -> str:
    """Return the text, without a byte-order mark and with every line ending as `\\n`."""
    try:
        text = strip_bom(data).decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{shown}:{line}: not {error.encoding.upper()} text. Save the file as UTF-8.") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    """Return a UTF-8 file's text, without any byte-order mark."""
    return decode(read_bytes(path), shown_path(path))


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file in one step, so that a failure leaves the old one whole. Missing folders are made."""
    target = Path(os.path.realpath(path))  # Write through a symbolic link, not over it.
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        if target.exists() and not target.is_file():  # Renaming would put a file in the place of a device or pipe.
            raise OSError(0, "it is not a regular file")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise InputError(
            f"{shown_path(path)}: cannot be written ({error.strerror}). "
            f"Check that {shown_path(path.parent)} is a writable folder with free space."
        ) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()

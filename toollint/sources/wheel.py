"""Read a wheel's tools: its contract if it ships one, else a scan of its code. Nothing is unpacked to disk."""

import lzma
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from email.parser import BytesHeaderParser
from functools import partial
from pathlib import Path, PurePosixPath

from toollint.core.catalog import Catalog
from toollint.core.config import ScanSettings, Settings
from toollint.core.errors import InputError
from toollint.core.files import MAX_BYTES
from toollint.scanner import Requirements, SourceFile, scan_python
from toollint.sources.lists.stored_contract import read_contracts
from toollint.sources.python.scripts import scripts_in
from toollint.sources.python.walk import is_test_file
from toollint.sources.reader import SourceArgument, SourceContents

MAX_UNPACKED_BYTES = 512 * 1024 * 1024

_BOMB_RATIO = 100
_DENSE_CODE_BYTES = 4 * 1024 * 1024
_DENSE_BYTES = 64 * 1024 * 1024
_READ = (".py", "tools.json", ".dist-info/METADATA", ".dist-info/RECORD", ".dist-info/entry_points.txt")
_LIBRARY_PREFIX = re.compile(r"^[^/]+\.data/(?:purelib|platlib)/")
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, RuntimeError, ValueError)


@dataclass(frozen=True)
class WheelContents:
    files: list[SourceFile]
    """Its modules, possible contracts, METADATA, RECORD and entry_points.txt."""
    requirements: Requirements
    readers: Mapping[str, Callable[[], bytes]]
    """A reader for each of its files, data included, by the path that it is installed under."""


def read_archive(source: SourceArgument) -> SourceContents:
    if (path := Path(source.text)).suffix.lower() != ".whl":
        raise InputError(
            f"{source.text}: the only archives that can be read are wheels. Unpack it and name the folder."
        )
    with open_wheel(path, trusted=False) as wheel:
        return read_shipped(wheel.files, wheel.requirements)


@contextmanager
def open_wheel(path: Path, *, trusted: bool = True) -> Iterator[WheelContents]:
    """Give a wheel's files. Unless it is `trusted`, as one that we have just built is, refuse a zip bomb."""
    remedy = "Download or build it again."
    try:
        archive = zipfile.ZipFile(path)
    except (OSError, *_DAMAGE) as error:
        raise InputError(f"{path}: not a readable wheel ({error}). {remedy}") from error
    with archive:
        files = _members(archive, path.as_posix())
        if not trusted:
            _refuse_bomb(archive.infolist(), path.as_posix())
        metadata = [file for file in files if re.fullmatch(r"[^/]+\.dist-info/METADATA", file.path)]
        if not metadata:
            raise InputError(f"{path}: not a wheel, as it has no .dist-info/METADATA. {remedy}")
        try:
            headers = BytesHeaderParser().parsebytes(metadata[0].read())
            declared, python = headers.get_all("Requires-Dist", []), str(headers.get("Requires-Python", ""))
            readers = {
                _LIBRARY_PREFIX.sub("", member.filename): partial(_read, archive, member)
                for member in archive.infolist()
                if not member.is_dir()
            }
            entry_points = readers.get(metadata[0].path.replace("/METADATA", "/entry_points.txt"), bytes)
            scripts = scripts_in(entry_points().decode(errors="replace"))
            yield WheelContents(files, Requirements(tuple(map(str, declared)), scripts=scripts, python=python), readers)
        except OSError as error:
            raise InputError(f"{path}: not a readable wheel ({error.strerror or error}). {remedy}") from error


def installed_files(files: list[SourceFile]) -> list[SourceFile]:
    """Keep the modules and possible contracts that an import can reach."""
    inside = (file for file in files if not file.path.partition("/")[0].endswith((".dist-info", ".data")))
    return [file for file in inside if file.path.endswith((".py", "tools.json"))]


def read_shipped(files: list[SourceFile], requirements: Requirements) -> SourceContents:
    """Read the files of a distribution, wherever they are kept."""
    return read_contracts(installed_files(files)) or SourceContents(scan_shipped(files, Settings(), requirements))


def scan_shipped(files: list[SourceFile], settings: ScanSettings, requirements: Requirements) -> Catalog:
    return scan_python([file for file in installed_files(files) if _is_product_code(file)], settings, requirements)


def _refuse_bomb(members: list[zipfile.ZipInfo], shown: str) -> None:
    dense = [member for member in members if member.file_size > _BOMB_RATIO * member.compress_size]
    read = [member for member in dense if member.filename.endswith(_READ)]
    for group, limit in ((read, _DENSE_CODE_BYTES), (dense, _DENSE_BYTES)):
        if sum(member.file_size for member in group) > limit:
            raise InputError(
                f"{shown}: looks like a zip bomb. Files such as {group[0].filename!r} swell over {_BOMB_RATIO} times, "
                f"to more than the limit of {limit // 2**20} MiB. Do not install it."
            )
    for member in members:
        # With other compression methods, zipfile cannot stop part-way through a file that lies about its size.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{shown}: {member.filename!r} is neither stored nor deflated. Build the wheel again.")


def _members(archive: zipfile.ZipFile, shown: str) -> list[SourceFile]:
    for name in archive.namelist():
        if re.match(r"[/\\]|[A-Za-z]:", name) or ".." in name.replace("\\", "/").split("/"):
            raise InputError(f"{shown}: the path {name!r} leads out of the wheel. Do not install it.")
    members = [member for member in archive.infolist() if member.filename.endswith(_READ)]
    for name, count in Counter(_LIBRARY_PREFIX.sub("", member.filename) for member in members).items():
        if count > 1:
            raise InputError(f"{shown}: holds {name!r} more than once, so either may be installed. Build it again.")
    for member in members:
        if member.file_size > MAX_BYTES:
            raise InputError(f"{shown}: {member.filename} is larger than the limit of {MAX_BYTES // 2**20} MiB.")
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise InputError(f"{shown}: its code unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20} MiB.")
    return [
        SourceFile(
            _LIBRARY_PREFIX.sub("", member.filename), f"{shown}/{member.filename}", partial(_read, archive, member)
        )
        for member in sorted(members, key=lambda member: member.filename.split("/"))
    ]


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(member) as stream:
            return stream.read(min(member.file_size + 1, MAX_UNPACKED_BYTES))  # The declared size may be false.
    except _DAMAGE as error:
        raise OSError(0, f"damaged in the wheel: {error}") from error


def _is_product_code(file: SourceFile) -> bool:
    *folders, name = PurePosixPath(file.path).parts
    if not name.endswith(".py") or "tests" in folders or folders[:1] == ["test"]:
        return False
    return not is_test_file(name, file.read, in_package=bool(folders))

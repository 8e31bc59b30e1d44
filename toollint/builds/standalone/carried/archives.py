"""Add files to a finished wheel or sdist. The same archive and files always give the same bytes."""

from __future__ import annotations

import base64
import copy
import csv
import gzip
import hashlib
import io
import re
import shutil
import tarfile
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


def record_hash(data: bytes, algorithm: str = "sha256") -> str:
    """Return the hash in the format of a wheel's RECORD file."""
    return f"{algorithm}={base64.urlsafe_b64encode(hashlib.new(algorithm, data).digest()).rstrip(b'=').decode()}"


def extend_wheel(
    wheel: Path, files: Mapping[str, bytes], metadata: Mapping[str, bytes] | None = None, without: Collection[str] = ()
) -> None:
    """Add or replace `files` in a wheel, and `metadata` within its `.dist-info`."""
    with _replacing(wheel) as target, zipfile.ZipFile(wheel) as old, zipfile.ZipFile(target, "w") as new:
        record = next(each for each in old.infolist() if re.fullmatch(r"[^/]+\.dist-info/RECORD", each.filename))
        folder = record.filename[: -len("RECORD")]
        added = {**files, **{folder + path: data for path, data in (metadata or {}).items()}}
        rewritten = {*added, *without, record.filename}
        kept = [member for member in old.infolist() if member.filename not in rewritten]

        def keep(*, in_metadata: bool) -> None:
            for member in kept:
                if member.filename.startswith(folder) == in_metadata:
                    with old.open(member) as reading, new.open(copy.copy(member), "w") as writing:
                        shutil.copyfileobj(reading, writing)

        def add(path: str, data: bytes) -> None:
            member = zipfile.ZipInfo(path, record.date_time)
            member.create_system, member.external_attr = 3, 0o100644 << 16
            new.writestr(member, data, zipfile.ZIP_DEFLATED)

        keep(in_metadata=False)
        for path, data in added.items():
            add(path, data)
        keep(in_metadata=True)
        rows = [row for row in csv.reader(io.StringIO(old.read(record).decode())) if row and row[0] not in rewritten]
        rows += [[path, record_hash(data), str(len(data))] for path, data in added.items()]
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([*rows, [record.filename, "", ""]])
        add(record.filename, text.getvalue().encode())


def extend_sdist(sdist: Path, files: Mapping[str, bytes]) -> None:
    """Add or replace `files` in an sdist's top folder."""
    with _replacing(sdist) as target, tarfile.open(sdist) as old, target.open("wb") as stream:
        metadata = next(member for member in old if re.fullmatch(r"[^/]+/PKG-INFO", member.name))
        added = {metadata.name[: -len("PKG-INFO")] + path: data for path, data in files.items()}
        packed = gzip.GzipFile("", "wb", fileobj=stream, mtime=0)
        with packed, tarfile.open(fileobj=packed, mode="w", format=tarfile.PAX_FORMAT) as new:
            # flit dates PKG-INFO 1970, and then refuses to put a file of that age in a wheel.
            newest = max(member.mtime for member in old.getmembers())
            modes = {member.name: member.mode for member in old.getmembers() if member.isfile()}
            for member in old.getmembers():
                if member.name not in added:
                    new.addfile(member, old.extractfile(member) if member.isfile() else None)
            for path, data in added.items():
                member = tarfile.TarInfo(path)
                member.size, member.mtime, member.mode = len(data), newest, modes.get(path, member.mode)
                new.addfile(member, io.BytesIO(data))


def deliver(archive: Path, folder: Path) -> str:
    """Move a finished archive to the front end's folder, where it appears whole or not at all. Return its name."""
    folder.mkdir(parents=True, exist_ok=True)
    with _replacing(folder / archive.name) as target:
        shutil.move(str(archive), target)
    return archive.name


@contextmanager
def _replacing(file: Path) -> Iterator[Path]:
    draft = file.with_name(f".{file.name}.tmp")
    try:
        yield draft
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)

"""Add files to a finished wheel or sdist. The same archive and files always give the same bytes."""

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
from collections.abc import Mapping
from pathlib import Path


def record_hash(data: bytes, algorithm: str = "sha256") -> str:
    """Return the hash in the format of a wheel's RECORD file."""
    return f"{algorithm}={base64.urlsafe_b64encode(hashlib.new(algorithm, data).digest()).rstrip(b'=').decode()}"


def extend_wheel(
    source: Path, target: Path, files: Mapping[str, bytes], metadata: Mapping[str, bytes] | None = None
) -> None:
    """Copy a wheel, adding or replacing `files`, and `metadata` within its `.dist-info`."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        record = next(each for each in old.infolist() if re.fullmatch(r"[^/]+\.dist-info/RECORD", each.filename))
        folder = record.filename.removesuffix("RECORD")
        added = {**files, **{folder + path: data for path, data in (metadata or {}).items()}}
        rewritten = {*added, record.filename}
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


def extend_sdist(source: Path, target: Path, files: Mapping[str, bytes]) -> None:
    """Copy an sdist, adding or replacing `files` in its top folder."""
    with (
        tarfile.open(source) as old,
        target.open("wb") as stream,
        gzip.GzipFile("", "wb", fileobj=stream, mtime=0) as packed,
        tarfile.open(fileobj=packed, mode="w", format=tarfile.PAX_FORMAT) as new,
    ):
        metadata = next(member for member in old if re.fullmatch(r"[^/]+/PKG-INFO", member.name))
        added = {metadata.name.removesuffix("PKG-INFO") + path: data for path, data in files.items()}
        for member in old.getmembers():
            if member.name not in added:
                new.addfile(member, old.extractfile(member) if member.isfile() else None)
        for path, data in added.items():
            member = tarfile.TarInfo(path)
            member.size, member.mtime = len(data), metadata.mtime
            new.addfile(member, io.BytesIO(data))

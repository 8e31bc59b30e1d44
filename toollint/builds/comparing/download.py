"""Fetch one release's wheel with the user's own uv or pip. An sdist is never taken, since building it runs its code."""

import shutil
import sys
import zipfile
from email.parser import BytesHeaderParser
from importlib.machinery import PathFinder
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.version import InvalidVersion, Version

from toollint.builds.capture.installer import output_tail, run_quietly
from toollint.core.backports import python_command
from toollint.core.errors import InputError


def download_wheel(release: str, folder: Path) -> Path:
    """Put the wheel of `NAME==VERSION` in an empty folder. Commands run in the working folder, for its settings."""
    name, version = _parsed(release)
    wanted = ["--quiet", "--no-deps", "--only-binary=:all:", "--", f"{name}=={version}"]
    answers = []
    if uv := shutil.which("uv"):
        unpacked = folder / "unpacked"  # uv has no command that only downloads.
        done = run_quietly([uv, "pip", "install", "--python", sys.executable, "--target", unpacked, *wanted])
        if not done.returncode and (info := next(unpacked.glob("*.dist-info"), None)):
            return _of_version(_packed(info, folder), release, version)
        answers.append(f"uv says:\n{output_tail(done)}")
    if pip := python_command("pip") if PathFinder.find_spec("pip") else list(filter(None, [shutil.which("pip")])):
        options = ["--disable-pip-version-check", "--no-input", "--ignore-requires-python", "--dest", str(folder)]
        done = run_quietly([*pip, "download", *options, *wanted])
        if not done.returncode and (wheel := next(folder.glob("*.whl"), None)):
            return _of_version(wheel, release, version)
        answers.append(f"pip says:\n{output_tail(done)}")
    if not answers:
        raise InputError(f"{release}: fetching it needs uv or pip. Install one, or download the wheel and name that.")
    raise InputError(
        f"{release}: your index gave no wheel of it. Check the name, the version and the installer's settings. "
        "If it has only an sdist, which would run to be built, unpack that and name its folder.\n" + "\n".join(answers)
    )


def _parsed(release: str) -> tuple[str, Version]:
    name, _, version = release.partition("==")
    try:
        return Requirement(name).name, Version(version)
    except (InvalidRequirement, InvalidVersion):
        raise InputError(f"{release!r} is no file and no single release. Write one as in shop==1.2.0.") from None


def _of_version(wheel: Path, release: str, version: Version) -> Path:
    """An override in the installer's settings can replace the version that was asked for."""
    found = wheel.name.split("-")[1]
    if version not in (Version(found), Version(Version(found).public)):
        raise InputError(f"{release}: the installer gave version {found}. Remove the override from its settings.")
    return wheel


def _packed(info: Path, folder: Path) -> Path:
    """Make a wheel again of what uv unpacked, without what uv added."""
    unpacked = info.parent
    tags = BytesHeaderParser().parsebytes((info / "WHEEL").read_bytes()).get_all("Tag") or ["py3-none-any"]
    parts = zip(*(str(tag).strip().split("-") for tag in tags), strict=False)
    wheel = folder / f"{info.stem}-{'-'.join('.'.join(dict.fromkeys(each)) for each in parts)}.whl"
    added = {info / name for name in ("INSTALLER", "REQUESTED", "RECORD", "uv_cache.json")} | {unpacked / ".lock"}
    with zipfile.ZipFile(wheel, "w", strict_timestamps=False) as archive:
        for file in sorted(unpacked.rglob("*")):
            inside = file.relative_to(unpacked)
            if file.is_file() and file not in added and inside.parts[0] != "bin" and "__pycache__" not in inside.parts:
                archive.write(file, inside)
        record = f"{info.name}/RECORD"
        archive.writestr(record, "".join(f'"{name}",,\n' for name in [*archive.namelist(), record]))
    shutil.rmtree(unpacked)
    return wheel

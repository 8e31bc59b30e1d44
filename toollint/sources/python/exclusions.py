"""Which of a project's files its author has kept out of version control, or out of the sdist."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from toollint.core.files import read_text
from toollint.core.pyproject import read_pyproject, read_toml, strings, table


def excluded_files(root: Path, files: Iterable[Path]) -> dict[Path, str]:
    """Return those of these files that must not be published, each with what excludes it."""
    by_name = {file.relative_to(root).as_posix(): file for file in files}
    if not by_name or (root / "PKG-INFO").is_file():  # What an sdist holds is published already.
        return {}
    tool = table(read_pyproject(root), "tool")
    hatch = table(tool, "hatch") | (read_toml(root / "hatch.toml") if (root / "hatch.toml").is_file() else {})
    hatch = table(hatch, "build") | table(hatch, "build", "targets", "sdist")
    generated = _matching(by_name, strings(hatch.get("artifacts")))
    settings = {
        "hatch's `exclude`": hatch.get("exclude"),
        "uv's `source-exclude`": table(tool, "uv", "build-backend").get("source-exclude"),
        "flit's `exclude`": table(tool, "flit", "sdist").get("exclude"),
        "Poetry's `exclude`": table(tool, "poetry").get("exclude"),
        "PDM's `excludes`": table(tool, "pdm", "build").get("excludes"),
        "MANIFEST.in": list(_manifest_patterns(root)),
    }
    reasons = dict.fromkeys(_ignored_by_git(root, list(by_name)), "git's ignore rules")
    for reason, patterns in settings.items():
        reasons |= dict.fromkeys(_matching(by_name, strings(patterns)), reason)
    return {file: reasons[name] for name, file in by_name.items() if name in reasons and name not in generated}


def _matching(names: Iterable[str], patterns: list[str]) -> set[str]:
    if not patterns:
        return set()
    from pathspec import GitIgnoreSpec

    try:
        return set(filter(GitIgnoreSpec.from_lines(patterns).match_file, names))
    except ValueError:  # git passes over a malformed pattern, and a backend reports its own.
        sound = [line for line in patterns if not line.rstrip().endswith("\\") and line.strip() != "!"]
        return _matching(names, sound) if sound != patterns else set()


def _ignored_by_git(root: Path, names: list[str]) -> set[str]:
    """Ask git, which knows every ignore file and what is tracked in spite of them. Outside a clone, read the files."""
    import subprocess

    with suppress(OSError):
        asked = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", "check-ignore", "-z", "--stdin"],
            cwd=root,
            input=os.fsencode("\0".join([*names, "pyproject.toml"])),
            capture_output=True,
            check=False,
        )
        ignored = set(os.fsdecode(asked.stdout).split("\0"))
        # A repository that ignores the whole project is not the project's own.
        if asked.returncode in (0, 1) and "pyproject.toml" not in ignored:
            return ignored
    return {
        name
        for name in names
        for folder in Path(name).parents
        if (file := root / folder / ".gitignore").is_file()
        and _matching([Path(name).relative_to(folder).as_posix()], _lines(file))
    }


def _lines(file: Path) -> list[str]:
    return file.read_text(encoding="utf-8-sig", errors="replace").splitlines()


def _manifest_patterns(root: Path) -> Iterator[str]:
    """Spell the commands of MANIFEST.in as the lines of a .gitignore."""
    file = root / "MANIFEST.in"
    for line in read_text(file).splitlines() if file.is_file() else ():
        command, *words = line.partition("#")[0].split() or [""]
        words = [word.removeprefix("./").rstrip("/") for word in words]
        sign = "!" if command.endswith(("include", "graft")) else ""
        match command, words:
            case (("include" | "exclude"), _):
                yield from (f"{sign}/{word}" for word in words)
            case (("global-include" | "global-exclude"), _):
                yield from (f"{sign}**/{word}" for word in words)
            case (("recursive-include" | "recursive-exclude"), [folder, *patterns]):
                yield from (f"{sign}/{folder}/**/{word}".replace("/./", "/") for word in patterns)
            case (("graft" | "prune"), [folder]):
                yield f"{sign}/{folder}/**"

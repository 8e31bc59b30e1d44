"""Lay out the temporary folder and the environment of one run."""

import hashlib
import json
import os
import shlex
import shutil
import socket
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path, PurePosixPath
from typing import Any

from packaging.utils import canonicalize_name

from toollint.scanner.frameworks import FRAMEWORKS
from toollint.sources.live.inside.env_files import is_env_file_name
from toollint.sources.live.listers.shared import SHARED_FILES
from toollint.sources.live.witness import LocalDistribution

INSIDE = "_toollint_inside"
_CACHED_PROJECTS = 15
_SITECUSTOMIZE = f"""\
import os, sys, traceback
try:
    if sys.version_info < (3, 10):
        raise RuntimeError("toollint needs Python 3.10 or later to run a project")
    from {INSIDE}.startup import start
    start(os.path.dirname(__file__))
except Exception:
    # Python would carry on, unguarded and untraced.
    traceback.print_exc()
    os._exit(1)
"""
_SCRIPT = """\
#!/bin/sh
'''exec' {python} "$0" "$@"
' '''
import importlib, operator, sys
if __name__ == "__main__":
    sys.exit(operator.attrgetter({attribute!r})(importlib.import_module({module!r}))())
"""
_QUIET_FRAMEWORKS = {
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "FASTMCP_SHOW_SERVER_BANNER": "false",
    "FASTMCP_SHOW_CLI_BANNER": "false",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "ANONYMIZED_TELEMETRY": "False",
    "DO_NOT_TRACK": "1",
}


class Stage:
    def __init__(
        self, scratch: Path, python: Path, local: Sequence[LocalDistribution], *, network: bool, is_second: bool
    ) -> None:
        self.scratch = scratch.resolve()
        self.python = python.absolute()  # Not resolved: a virtual environment's python is a link.
        self.user = "toollint-second" if is_second else "toollint-first"
        self.home, self.work, self.site = self.scratch / self.user, self.scratch / "work", self.scratch / "site"
        self.scripts, self.log = self.scratch / "bin", self.scratch / "log"
        self._local = local
        self._is_second = is_second
        for folder in (self.home, self.work, self.site, self.scripts, self.scratch / "tmp"):
            folder.mkdir()
        self.log.touch()
        self._copy("inside", INSIDE)
        _write(self.site / "sitecustomize.py", _SITECUSTOMIZE)
        for distribution in reversed(local):
            self._write_metadata(distribution)
        _write(self.site / "plan.json", json.dumps(self._plan(network)))

    def add_listers(self) -> None:
        self._copy("listers", f"{INSIDE}/listers")
        for file in SHARED_FILES:
            shutil.copy(file, self.site / INSIDE / "listers")

    def program_folders(self) -> list[str]:
        return [str(self.python.parent), *([str(self.python.parent / "Scripts")] if sys.platform == "win32" else [])]

    def environment(self, own: Mapping[str, str]) -> dict[str, str]:
        env = {
            **_QUIET_FRAMEWORKS,
            "PATH": os.pathsep.join([str(self.scripts), *self.program_folders(), os.defpath]),
            "HOME": str(self.home),
            "TMPDIR": str(self.scratch / "tmp"),
            "USER": self.user,
            "LOGNAME": self.user,
            "TZ": zone_with_another_date(datetime.now(timezone.utc)) if self._is_second else "UTC",
            "PYTHONHASHSEED": "2" if self._is_second else "1",
            "PYTHONUTF8": "1",
            "PYTHONUNBUFFERED": "1",
        }
        if sys.platform == "win32":
            env |= {name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT") if name in os.environ}
            env |= dict.fromkeys(("USERPROFILE", "APPDATA", "LOCALAPPDATA"), env["HOME"])
            env |= {"TEMP": env["TMPDIR"], "TMP": env["TMPDIR"], "USERNAME": self.user}
        env |= own
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(self.site), own.get("PYTHONPATH")]))
        return env

    def places(self) -> dict[str, str]:
        """Longest first, so that a folder is replaced before the one that holds it."""
        prefix = self.python.parent.parent if self.python.parent.name in ("bin", "Scripts") else self.python.parent
        folders = [(Path.home(), "<home>")]
        if (prefix / "pyvenv.cfg").exists() or len(prefix.parts) > 3:  # Prose may well mention /usr.
            folders.append((prefix, "<environment>"))
        folders += [(each.root.absolute(), f"<{each.name}>") for each in self._local[1:]]
        folders += [(each.root.absolute(), "<project>") for each in self._local[:1]]
        folders += [(self.scratch, "<temp>"), (self.home, "<home>"), (self.work, "<cwd>")]
        places = {str(path): word for each, word in folders for path in (each, each.resolve()) if path != path.parent}
        if (host := socket.gethostname()) not in ("", "localhost"):
            places[host] = "<host>"
        return dict(sorted(places.items(), key=lambda place: -len(place[0])))

    def _copy(self, package: str, name: str) -> None:
        # The copies keep their times, so any bytecode that comes along stays valid.
        shutil.copytree(Path(__file__).with_name(package), self.site / name)

    def _write_metadata(self, distribution: LocalDistribution) -> None:
        folder = self.site / f"{_escaped(distribution.name)}-{distribution.version}.dist-info"
        _write(folder / "METADATA", distribution.metadata)
        groups = [
            "\n".join([f"[{group}]", *(f"{name} = {target}" for name, target in entries.items()), ""])
            for group, entries in distribution.entry_points.items()
        ]
        _write(folder / "entry_points.txt", "\n".join(groups))
        tops = {PurePosixPath(name).parts[0].removesuffix(".py") for name in distribution.files}
        _write(folder / "top_level.txt", "".join(f"{top}\n" for top in sorted(tops) if top.isidentifier()))
        for name, target in distribution.entry_points.get("console_scripts", {}).items():
            module, _, attribute = (part.strip() for part in target.partition("[")[0].partition(":"))
            script = self.scripts / Path(name).name
            _write(
                script, _SCRIPT.format(python=shlex.quote(self.python.as_posix()), module=module, attribute=attribute)
            )
            script.chmod(0o755)

    def _plan(self, network: bool) -> dict[str, Any]:
        files: dict[str, Path] = {}
        generated: dict[str, Path] = {}
        for distribution in reversed(self._local):
            given, root = distribution.root.absolute(), distribution.root.resolve()
            for name, file in distribution.files.items():
                file = given / file
                files[name] = Path(os.path.normpath(root / file.relative_to(given) if given in file.parents else file))
            for name, text in distribution.generated.items():
                generated[name] = self.scratch / "generated" / name
                _write(generated[name], text)
        roots = [each.root.resolve() for each in self._local]
        inside_roots = tuple(os.path.join(root, "") for root in roots)  # noqa: PTH118
        real = {os.path.realpath(file): str(file) for file in files.values()}
        return {
            **_import_layout(files, generated),
            "moved": _moved_files(files, generated),
            "scratch": str(self.scratch),
            "bytecode": str(_bytecode_folder(roots[0]) if roots else self.scratch),
            "log": str(self.log),
            "network": network,
            "roots": list(map(str, roots)),
            # Shipped files that lie outside every root, or that a link leads to.
            "aliases": {
                path: file
                for target, file in real.items()
                for path in (target, file)
                if not path.startswith(inside_roots)
            },
            "distributions": [_escaped(each.name) for each in self._local],
            "shipped_env_files": [str(file) for file in files.values() if is_env_file_name(file.name)],
            "frameworks": [package for framework in FRAMEWORKS for package in framework.packages],
        }


def zone_with_another_date(now: datetime) -> str:
    """Return a zone in which it is not the day that it is in UTC, and will not be for an hour."""
    return "Etc/GMT+12" if now.hour < 11 else "Pacific/Kiritimati"


def _bytecode_folder(root: Path) -> Path:
    """Return the project's folder in the user's cache, and remove those of all but the latest other projects."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "toollint" / "bytecode"
    own = cache / hashlib.sha256(bytes(root)).hexdigest()[:16]
    with suppress(OSError):
        for old in sorted(set(cache.iterdir()) - {own}, key=os.path.getmtime)[:-_CACHED_PROJECTS]:
            shutil.rmtree(old)
    return own


def _import_layout(files: Mapping[str, Path], generated: Mapping[str, Path]) -> dict[str, Any]:
    """Return each module's file, each package's folders, and the folders that stand for the top of a wheel."""
    modules: dict[str, str] = {}
    folders: dict[str, dict[str, None]] = {}
    # A package's own folder must come first in its path, and it wins over a module of the same name.
    for name, file in sorted({**generated, **files}.items(), key=lambda item: not item[0].endswith("/__init__.py")):
        *packages, base = name.split("/")
        if any("." in package for package in packages):
            continue
        stem, _, suffix = base.partition(".")
        if suffix == "py":
            module = ".".join(packages if stem == "__init__" else [*packages, stem])
            modules.setdefault(module, str(generated.get(name, file)))
        if name not in files:
            for depth in range(1, len(packages) + 1):
                folders.setdefault(".".join(packages[:depth]), {})
            continue
        folder = file.parent
        while packages or suffix == "py":
            folders.setdefault(".".join(packages), {})[str(folder)] = None
            if not packages or folder.name != packages.pop():
                break
            folder = folder.parent
        for depth in range(1, len(packages) + 1):
            folders.setdefault(".".join(packages[:depth]), {})
    import_roots = list(folders.pop("", ()))
    return {"modules": modules, "folders": {k: list(v) for k, v in folders.items()}, "import_roots": import_roots}


def _moved_files(files: Mapping[str, Path], generated: Mapping[str, Path]) -> dict[str, str]:
    """Map the path at which a package would look for a file, or a folder, to where it is, if the two differ."""
    moved: dict[str, str] = {}
    for name, file in {**files, **generated}.items():
        parts = name.split("/")
        for depth in range(1, len(parts)):
            if not (package := files.get("/".join([*parts[:depth], "__init__.py"]))):
                continue
            expected, real = package.parent.joinpath(*parts[depth:]), file
            while expected != real:
                moved.setdefault(str(expected), str(real))
                expected, real = expected.parent, real.parent
                if expected.exists():
                    break
    return moved


def _escaped(name: str) -> str:
    return canonicalize_name(name).replace("-", "_")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")

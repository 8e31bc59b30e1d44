"""Find imports of the package's own modules that the wheel lacks."""

import re
import sys
from collections.abc import Collection, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path

from packaging.utils import canonicalize_name

from toollint.builds.shipment import Shipment
from toollint.builds.startup.code import ShippedCode, lineage
from toollint.builds.startup.reach import Reach, Starts
from toollint.core.files import shown_path
from toollint.core.findings import Finding, Place, Severity

RULE = "unshipped_module"
_COMPILED = (".pyc", ".so", ".pyd")
_MAKES_MODULES = re.compile(r"__path__|declare_namespace|sys\.modules\[[^\n]*\] *=|sys\.modules\.(set|up)|meta_path")
_MAKES_NAMES = re.compile(r"__getattr__|import \*|\b(globals|locals|vars|setattr|exec)\(|sys\.modules")
_BUILD_FILES = ("pyproject.toml", "hatch.toml", "setup.py", "setup.cfg")
_COMPILES = re.compile(r"ext[-_]modules|Extension\b|cffi_modules|maturin|scikit.build|mesonpy|poetry\.build")


class SourceTree:
    """What the project's folder tells about a module that is not among the wheel's files."""

    def __init__(self, shipment: Shipment) -> None:
        self._shipment = shipment

    @cached_property
    def _import_roots(self) -> list[Path]:
        places = ((file.origin or file.location, path) for path, file in self._shipment.files.items())
        roots = {str(file)[: -len(path)] for file, path in places if file.as_posix().endswith(f"/{path}")}
        return [Path(each) for each in sorted(roots)]

    @cached_property
    def _settings(self) -> str:
        files = (self._shipment.root / name for name in _BUILD_FILES)
        return "\n".join(file.read_bytes().decode(errors="replace") for file in files if file.is_file())

    def source_of(self, module: str) -> Path | None:
        for base in (root.joinpath(*module.split(".")) for root in self._import_roots):
            if (file := base.with_name(f"{base.name}.py")).is_file():
                return file
            if any(base.glob("*.py" if "." in module else "__init__.py")):
                return base
        return None

    def may_be_generated(self, module: str) -> bool:
        name = module.rpartition(".")[2]
        if self.source_of(module):
            return bool(self._shipment.unseen_steps) and "version" in name
        return bool(self._shipment.unseen_steps or _COMPILES.search(self._settings) or f"{name}.py" in self._settings)

    @property
    def is_final(self) -> bool:
        return not self._shipment.unseen_steps


class OwnModules:
    def __init__(
        self, code: ShippedCode, paths: Collection[str], required: Collection[str], sources: SourceTree | None
    ) -> None:
        """`paths` are all of the wheel's files, and `required` the names of its dependencies."""
        self._code, self._required, self._sources = code, required, sources
        self._present: set[str] = set()
        self._compiled: set[str] = set()
        """These may hold any name or module."""
        for folder, _, name in (path.rpartition("/") for path in paths):
            self._present.update(lineage(package := folder.replace("/", ".")))
            if name.endswith(_COMPILED):
                stem = name.partition(".")[0]
                self._compiled.add(package if stem == "__init__" else f"{package}.{stem}".removeprefix("."))
        self._present.update(self._compiled, code.files)
        self._lacked = cache(self._find_lacked)

    def findings(self, starts: Starts, scripts: Mapping[str, str]) -> Iterator[Finding]:
        found: dict[str, Finding] = {}
        for name, target in scripts.items():
            if lacked := self._lacked(re.split(r"[:\[]", target)[0].strip(), None):
                found[lacked] = self._finding(lacked, f"The script `{name}`", Place("pyproject.toml"), Reach.SURE)
        for module, mentions in sorted(self._code.mentions.items()):
            if not any(self._lacked(*each) for each in mentions):
                continue
            for each in self._code.outline(module).imports:
                lacked = self._lacked(each.module, each.name)
                if not lacked or (lacked in found and found[lacked].severity is Severity.ERROR):
                    continue
                error = "ImportError" if lacked == f"{each.module}.{each.name}" else "ModuleNotFoundError"
                reach = starts.reach(module, each.guards, error)
                if reach is Reach.SURE and "." not in lacked and "sys.path" in self._code.texts[module]:
                    reach = Reach.POSSIBLE
                if reach is Reach.SURE or (reach is Reach.POSSIBLE and lacked not in found):
                    found[lacked] = self._finding(lacked, f"`{module}`", self._code.place(module, each.node), reach)
        yield from found.values()

    def _find_lacked(self, module: str, name: str | None) -> str | None:
        if not self._compiled.isdisjoint(lineage(module)):
            return None
        lacked = next((each for each in lineage(module) if each not in self._present), None)
        if lacked is None and name and f"{module}.{name}" not in self._present and self._must_be_module(module, name):
            lacked = f"{module}.{name}"
        if not lacked or not all(map(str.isidentifier, lacked.split("."))) or not self._is_own(lacked):
            return None
        return None if self._sources and self._sources.may_be_generated(lacked) else lacked

    def _must_be_module(self, package: str, name: str) -> bool:
        """Tell whether `from package import name` can only mean a module."""
        if package not in self._code.files:
            return True
        text = self._code.texts[package]
        if not self._code.is_package(package) or name.startswith("__"):
            return False
        if (name in text and (package, name) not in self._code.mentions[package]) or _MAKES_NAMES.search(text):
            return False
        top = self._code.outline(package).top
        return name not in top.placeholders and top.bound.get(name, set()) <= {(None, (*package.split("."), name))}

    def _is_own(self, module: str) -> bool:
        if "." not in module:
            is_outside = module in sys.stdlib_module_names or canonicalize_name(module) in self._required
            return not is_outside and bool(self._sources and self._sources.source_of(module))
        above = [each for each in lineage(module)[:-1] if each in self._code.files]
        if self._sources and self._sources.source_of(module):
            return True
        if any(_MAKES_MODULES.search(self._code.texts[each]) for each in above):
            return False
        # Distributions that share a namespace may each ship its `__init__.py`, but no other module directly in it.
        return any("." in each or not self._code.is_package(each) or self._has_modules(each) for each in above)

    def _has_modules(self, package: str) -> bool:
        inside = (name for name in self._code.files if name.rpartition(".")[0] == package)
        return any(not self._code.is_package(name) for name in inside) or bool(self._code.mentions[package])

    def _finding(self, lacked: str, importer: str, place: Place, reach: Reach) -> Finding:
        is_sure = reach is Reach.SURE and (self._sources is None or self._sources.is_final)
        effect = "so it fails once installed" if is_sure else "so that import fails if it is ever run"
        if source := self._sources and self._sources.source_of(lacked):
            remedy = f"Have the build backend ship {shown_path(source)}: check its `packages`, includes and excludes."
        else:
            remedy = "Add the module to the wheel, or correct or remove the import."
        severity = Severity.ERROR if is_sure else Severity.WARNING
        message = f"{importer} imports `{lacked}`, which the wheel lacks, {effect}."
        return Finding(RULE, severity, message, places=[place], remedy=remedy).about(lacked)

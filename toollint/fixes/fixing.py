"""Work out, in memory, the edits of `--fix` and `--diff`: plan them, make them, and keep those that a rescan allows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from toollint import lint
from toollint.core.catalog import Catalog
from toollint.core.errors import InputError
from toollint.core.files import read_bytes
from toollint.core.findings import Finding, Severity
from toollint.fixes.bounds import bounded
from toollint.fixes.codebase import Codebase
from toollint.fixes.edits import Edit, NotWritten
from toollint.fixes.fixable import SOURCE_RULES
from toollint.fixes.plan import Fix, Module, Planner
from toollint.fixes.rescan import Fault, faults
from toollint.lint.registry import RULES
from toollint.lint.rules.reported import FIXED_RULES
from toollint.scanner.evaluator.parsing import ParseError, parse

MAX_RESCANS = 32


@dataclass
class Fixing:
    edits: list[Edit] = field(default_factory=list)
    fixed: list[Finding] = field(default_factory=list)
    refused: list[tuple[Finding, str]] = field(default_factory=list)
    """The findings whose edit was not kept, each with the reason."""


def require_editor() -> None:
    try:
        import ast_grep_py  # noqa: F401
    except ImportError as error:
        raise InputError(
            "--fix and --diff need ast-grep-py, which is not installed, and has no wheel for Python 3.15. "
            "Run `pip install ast-grep-py`, or run toollint on Python 3.10 to 3.14. Nothing was changed."
        ) from error


def fixes_for(
    codebase: Codebase, findings: Sequence[Finding], overrides: Mapping[str, Any], *, for_build: bool
) -> Fixing:
    """Return the edits for those of a report's findings that are in this code. No file is written."""
    return _Fixer(codebase, overrides, for_build).run([each for each in findings if each.fixable])


class _Fixer:
    def __init__(self, codebase: Codebase, overrides: Mapping[str, Any], for_build: bool) -> None:
        self._codebase, self._overrides, self._for_build = codebase, overrides, for_build
        self._paths = {Path(file.shown) for file in codebase.files}
        self._result = Fixing()
        self._edited: dict[Path, bytes] = {}
        self._rescans = 0

    def run(self, findings: list[Finding]) -> Fixing:
        bounds = [each for each in findings if each.bound]
        findings = [each for each in findings if not each.bound and Path(each.places[0].file) in self._paths]
        if not findings and not bounds:
            return self._result
        self._catalog = earlier = self._codebase.scan({})
        self._add_bounds(bounds)
        findings += self._revealed(earlier)
        while findings:
            earlier, planner = self._catalog, Planner(self._codebase.root, self._catalog.texts, self._edited)
            planned = (planner.fix(each) for each in findings)
            kept = self._keep(
                planner, [each for each in planned if each and self._is_writable(each.finding, each.path)]
            )
            # A docstring that has just become one may hold entries for the parameters.
            findings = self._revealed(earlier, kept) if any(not fix.finding.parameter for fix in kept) else []
        self._result.edits += (Edit(path, read_bytes(path), data) for path, data in sorted(self._edited.items()))
        return self._result

    def _is_writable(self, finding: Finding, path: Path) -> bool:
        try:
            Edit(path, read_bytes(path), b"").check()
        except NotWritten as error:
            self._result.refused.append((finding, str(error)))
            return False
        return True

    def _add_bounds(self, findings: list[Finding]) -> None:
        """Bounds go first, since they may change the framework's version, and so where it looks for text."""
        root, requirements = self._codebase.root, self._codebase.requirements
        bounds = [each.bound for each in findings if each.bound]
        if (
            not bounds
            or not root
            or not (edit := bounded(root, bounds))
            or not self._is_writable(findings[0], edit.path)
        ):
            return
        codebase = replace(
            self._codebase, requirements=replace(requirements, declared=(*requirements.declared, *bounds))
        )
        after = codebase.scan({})
        names = [{entry.spec.name for entry in each.entries} for each in (self._catalog, after)]
        errors = [sum(it.severity is Severity.ERROR for it in each.findings) for each in (self._catalog, after)]
        if names[0] - names[1] or errors[1] > errors[0]:
            self._result.refused += ((each, "not every tool works with the older release") for each in findings)
            return
        self._codebase, self._catalog = codebase, after
        self._result.edits.append(edit)
        self._result.fixed += findings

    def _revealed(self, earlier: Catalog, fixes: Sequence[Fix] = ()) -> list[Finding]:
        """Return the findings that the last edits brought to light, and any others of a tool with a new docstring."""
        if earlier is self._catalog:
            return []
        settings = replace(self._codebase.settings, **self._overrides)
        others = dict.fromkeys(RULES.keys() - {*SOURCE_RULES, *FIXED_RULES}, "off")
        settings = replace(settings, severity={**settings.severity, **others})
        before, after = (
            lint.run(each, settings, for_build=self._for_build, root=self._codebase.root).findings
            for each in (earlier, self._catalog)
        )
        known = {(each.check, *each.tools, each.parameter) for each in before}
        tools = {name for fix in fixes if not fix.finding.parameter for name in fix.finding.tools}
        return [
            each
            for each in after
            if (each.check, *each.tools, each.parameter) not in known or (each.parameter and tools & {*each.tools})
        ]

    def _keep(self, planner: Planner, fixes: list[Fix]) -> list[Fix]:
        """Try all the fixes at once. Drop those that are to blame for a fault, and halve the rest to find them."""
        before, base, kept = self._catalog, dict(self._edited), list[Fix]()
        pending = [fixes]
        while pending:
            if not (group := pending.pop()):
                continue
            if self._rescans >= MAX_RESCANS:
                self._result.refused += ((fix.finding, "too many other edits were refused") for fix in group)
                continue
            trial = [*kept, *group]
            edited, found = _edited(planner, trial)
            if not found:
                self._rescans += 1
                after = self._codebase.scan(base | edited)
                found = list(faults(before, after, trial))
            if not found:
                kept, self._edited, self._catalog = trial, base | edited, after
            elif blamed := {fix: fault.reason for fault in found for fix in fault.fixes if fix in group}:
                self._result.refused += ((fix.finding, blamed[fix]) for fix in group if fix in blamed)
                pending.append([fix for fix in group if fix not in blamed])
            elif len(group) == 1:
                self._result.refused.append((group[0].finding, found[0].reason))
            else:
                pending += [group[len(group) // 2 :], group[: len(group) // 2]]
        self._result.fixed += (fix.finding for fix in kept)
        return kept


def _edited(planner: Planner, fixes: Sequence[Fix]) -> tuple[dict[Path, bytes], list[Fault]]:
    edited, found = {}, []
    for path in dict.fromkeys(fix.path for fix in fixes):
        module, own = planner.module(str(path)), [fix for fix in fixes if fix.path == path]
        assert module
        try:
            edited[path] = _committed(module, own)
        except NotWritten as error:
            found.append(Fault(str(error), [fix for fix in own if not _is_sound(module, fix)]))
    return edited, found


def _is_sound(module: Module, fix: Fix) -> bool:
    try:
        return bool(_committed(module, [fix]))
    except NotWritten:
        return False


def _committed(module: Module, fixes: Sequence[Fix]) -> bytes:
    from ast_grep_py import SgRoot

    file, root = module.file, SgRoot(module.file.text, "python").root()
    try:
        splices = module.splices(fixes)
        if any(first.end > second.start for first, second in pairwise(splices)):
            raise NotWritten("it overlaps another edit")
        edits = [root.replace(each.text) for each in splices]
        for edit, splice in zip(edits, splices, strict=True):
            edit.start_pos, edit.end_pos = splice.start, splice.end
        text = file.text[: root.range().start.index] + root.commit_edits(edits)  # The root omits leading blanks.
        parse(data := file.encoded(text))
    except (ParseError, SyntaxError) as error:
        raise NotWritten("the edit would not be valid Python") from error
    old, new = (
        Counter(it.text() for it in each.find_all(kind="comment")) for each in (root, SgRoot(text, "python").root())
    )
    if old - new:
        raise NotWritten("the edit would lose a comment")
    return data

"""Apply a project's own choices to what the rules found: comments, then the baseline, severities and `strict`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from toollint.core.catalog import Catalog, Entry
from toollint.core.config import Settings, baseline_file
from toollint.core.errors import InputError
from toollint.core.files import read_text
from toollint.core.findings import Finding, Place, Severity
from toollint.core.report import LintReport
from toollint.lint.baseline import Baseline, read_baseline
from toollint.lint.ignores import Ignore, ignores_in
from toollint.lint.registry import RULES
from toollint.lint.rule_names import FIXED_RULES, nearest_rule

_LEVELS = ("error", "warning", "off")


def enforce(report: LintReport, catalog: Catalog, settings: Settings, root: Path) -> LintReport:
    """Return the report as the project at `root` wants it judged."""
    _check_severities(settings.severity)
    comments = _Comments(catalog)
    wanted = [finding for finding in report.findings if settings.severity.get(finding.check) != "off"]
    standing = [finding for finding in wanted if not comments.silence(finding)]
    file = baseline_file(root, settings.baseline)
    new, stale = (read_baseline(file) if file else Baseline()).sift(standing)
    return replace(
        report,
        findings=[_graded(finding, settings) for finding in new],
        texts=catalog.texts,
        standing=standing,
        ignored=len(wanted) - len(standing),
        baselined=len(standing) - len(new),
        stale=stale,
    )


def _graded(finding: Finding, settings: Settings) -> Finding:
    severity = Severity.ERROR if settings.strict else Severity(settings.severity.get(finding.check, finding.severity))
    return finding if severity is finding.severity else replace(finding, severity=severity)


def _check_severities(levels: Mapping[str, str]) -> None:
    mistakes = []
    for rule, level in levels.items():
        key = f"pyproject.toml: tool.toollint.severity.{rule}"
        if rule not in RULES and rule not in FIXED_RULES:
            mistakes.append(f"{key} is not a rule. {nearest_rule(rule, RULES)}")
        elif level not in _LEVELS:
            mistakes.append(f'{key} must be "error", "warning" or "off", not "{level}".')
        elif rule in FIXED_RULES and level != "error":
            mistakes.append(f"{key} cannot be lowered: {FIXED_RULES[rule]}.")
    if mistakes:
        raise InputError("\n".join(mistakes))


class _Comments:
    """The ignore comments that bear on a catalog."""

    def __init__(self, catalog: Catalog) -> None:
        self._texts = catalog.texts
        self._by_file: dict[str, tuple[Ignore, ...]] = {}
        self._by_rule: dict[str, dict[str, list[Entry]]] = {}
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        for entry in catalog.entries:
            self._entries[entry.spec.name].append(entry)

    def silence(self, finding: Finding) -> bool:
        if finding.check in FIXED_RULES:
            return False
        places = list(dict.fromkeys(finding.places))
        from_above = self._silenced_by_tool(finding, places)
        silenced = sum(
            place in from_above or any(place.line in ignore.lines for ignore in self._naming(finding.check, place.file))
            for place in places
        )
        # One comment settles a pair. In a larger group, it would hide the clash among the others.
        return silenced >= max(1, len(places) - 1)

    def _silenced_by_tool(self, finding: Finding, places: list[Place]) -> set[Place | None]:
        """Return the places that a comment on the tool, or on its parameter, covers."""
        name = (finding.parameter or "").partition(".")[0]
        tool = finding.tools[0] if len(finding.tools) == 1 else None
        covered = [
            entry
            for entry in self._commented(finding.check).get(tool or "", ())
            if (at := entry.place)
            for ignore in self._naming(finding.check, at.file)
            if at.line in ignore.lines or (at.line, name) in ignore.parameters
        ]
        # Several toolsets may have a tool of this name.
        is_only_one = covered and len(self._entries[covered[0].spec.name]) == 1
        return set(places) if is_only_one else {entry.place_of(finding.parameter) for entry in covered}

    def _commented(self, rule: str) -> dict[str, list[Entry]]:
        """Return, by name, the tools in files that have a comment about this rule."""
        if rule not in self._by_rule:
            self._by_rule[rule] = {
                name: [entry for entry in entries if entry.place and self._naming(rule, entry.place.file)]
                for name, entries in self._entries.items()
            }
        return self._by_rule[rule]

    def _naming(self, rule: str, file: str) -> list[Ignore]:
        if file not in self._by_file:
            self._by_file[file] = ignores_in(file, self._texts.get(file) or _recorded_source(file))
        return [ignore for ignore in self._by_file[file] if rule in ignore.rules]


def _recorded_source(file: str) -> str:
    """`_build/tools.json` names the files that its tools came from, and their comments still count."""
    try:
        return read_text(Path(file)) if file.endswith(".py") and Path(file).is_file() else ""
    except (InputError, OSError):
        return ""

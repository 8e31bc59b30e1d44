"""The report for people: a summary, the findings of each tool and, where there are many, a count for each rule."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from toollint.core.findings import Finding, Place, Severity
from toollint.core.report import LintReport, Outcome
from toollint.lint.rules.reported import FIXED_RULES
from toollint.output.places import excerpt
from toollint.output.text import counted, printable

_Style = Callable[..., str]
_Lines = Callable[[str], Sequence[str]]
_MARKS = {Severity.ERROR: ("✗", "red"), Severity.WARNING: ("⚠", "yellow")}
_RERUN = "Run `toollint validate` or `check` with"
_TALLY_ABOVE = 20
_SAMPLE_ABOVE = 100
_SAMPLES_PER_RULE = 2
_EXCERPTS_PER_FINDING = 2


def render(report: LintReport, *, color: bool = False, show_all: bool = False) -> str:
    """Return the report as lines of text, with no final newline. Of hundreds of findings it shows a sample."""
    style = _styler(color)
    source_lines = cache(lambda file: report.texts[file].split("\n") if file in report.texts else [])
    shown = report.errors + report.warnings if show_all else _sampled(report)
    lines = [summary(report, style), *(style(note, dim=True) for note in notes(report))]
    for heading, findings in _grouped(report, shown):
        lines += ["", style(printable(heading), bold=True)]
        for finding in findings:
            lines += _finding_lines(finding, source_lines, style)
    if len(report.findings) > _TALLY_ABOVE:
        lines += ["", *_tally(report, style), ""]
        if len(shown) < len(report.findings):
            lines.append(f"{len(shown)} of {len(report.findings)} findings are shown. {_RERUN} --all to list them all.")
        lines.append("`toollint explain RULE` describes a rule.")
        if any(error.check not in FIXED_RULES for error in report.errors):
            lines.append(f"{_RERUN} --write-baseline to accept these findings, so that only new ones fail.")
    return "\n".join(lines)


def render_briefly(report: LintReport) -> str:
    """Return one line for each rule that warned, with its first finding: enough for the log of a build that passes."""
    lines = [summary(report), *notes(report)]
    for rule, count in Counter(finding.check for finding in report.warnings).most_common():
        first = next(finding for finding in report.warnings if finding.check == rule)
        place = f" ({first.places[0]})" if first.places else ""
        more = f" and {count - 1} more" if count > 1 else ""
        lines.append(f"  {_MARKS[first.severity][0]} {printable(first.message + place)}{more} [{rule}]")
    if report.warnings:
        lines.append("`toollint validate` shows the warnings in full, with remedies.")
    return "\n".join(lines)


def _unstyled(text: str, **_: Any) -> str:
    return text


def summary(report: Outcome, style: _Style = _unstyled) -> str:
    tools = counted(len(report.entries), "tool")
    if not report.findings:
        new = "new " if isinstance(report, LintReport) and report.baselined else ""
        return f"{style('✓', fg='green')} {tools} checked, nothing {new}to report"
    counts = [(len(report.errors), "error", "red"), (len(report.warnings), "warning", "yellow")]
    return " • ".join([tools, *(style(counted(count, noun), fg=hue) for count, noun, hue in counts if count)])


def notes(report: Outcome) -> Iterator[str]:
    if not isinstance(report, LintReport):
        return
    if report.skipped:
        yield f"Skipped: {', '.join(report.skipped)}"
    if report.embedder:
        yield f"Overlap model: {printable(report.embedder)}"
    hidden = [(report.baselined, "in the baseline"), (report.ignored, "ignored by comments")]
    if parts := [f"{counted(count, 'finding')} {where}" for count, where in hidden if count]:
        yield f"Not shown: {', '.join(parts)}"
    if report.fixable:
        yield f"Fixable: {counted(report.fixable, 'finding')}. {_RERUN} --fix, or --diff to see the edits."
    if report.stale:
        yield f"Mended since the baseline: {counted(report.stale, 'finding')}. Record that with --write-baseline."


def _sampled(report: LintReport) -> list[Finding]:
    """Return a few warnings of each rule, and all the errors unless they too are many."""
    if len(report.findings) <= _SAMPLE_ABOVE:
        return report.errors + report.warnings
    errors = report.errors if len(report.errors) <= _SAMPLE_ABOVE else _first_of_each_rule(report.errors)
    return errors + _first_of_each_rule(report.warnings)


def _first_of_each_rule(findings: Sequence[Finding]) -> list[Finding]:
    by_rule: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_rule[finding.check].append(finding)
    return [finding for group in by_rule.values() for finding in group[:_SAMPLES_PER_RULE]]


def _tally(report: LintReport, style: _Style) -> Iterator[str]:
    yield style("By rule", bold=True)
    width = len(str(len(report.findings)))
    for severity, findings in ((Severity.ERROR, report.errors), (Severity.WARNING, report.warnings)):
        for rule, count in Counter(finding.check for finding in findings).most_common():
            tools = {tool for finding in findings if finding.check == rule for tool in finding.tools}
            spread = style(f" in {counted(len(tools), 'tool')}", dim=True) if tools else ""
            yield f"  {count:>{width}} {style(f'{severity.value:<7}', fg=_MARKS[severity][1])} {rule}{spread}"


def _grouped(report: LintReport, findings: Sequence[Finding]) -> list[tuple[str, list[Finding]]]:
    """Group findings by their first tool, or else their file. Errors come last, where a build log ends."""
    groups: dict[str, list[Finding]] = defaultdict(list, {entry.spec.name: [] for entry in report.entries})
    for finding in findings:
        groups[next(filter(None, finding.tools + finding.files), "(project)")].append(finding)
    filled = [(heading, group) for heading, group in groups.items() if group]
    return sorted(filled, key=lambda group: group[1][0].severity is Severity.ERROR)


def _finding_lines(finding: Finding, source_lines: _Lines, style: _Style) -> Iterator[str]:
    mark, hue = _MARKS[finding.severity]
    yield f"  {style(mark, fg=hue)} {printable(finding.message)} {style(f'[{finding.check}]', dim=True)}"
    if places := ", ".join(map(str, finding.places)):
        yield f"    {style(printable(places), fg='cyan')}"
    yield from _excerpts(list(dict.fromkeys(finding.places))[:_EXCERPTS_PER_FINDING], source_lines, style, hue)
    if finding.remedy:
        yield f"    {style('fix:', bold=True)} {printable(finding.remedy)}"


def _excerpts(places: Sequence[Place], source_lines: _Lines, style: _Style, hue: str) -> Iterator[str]:
    width = max((len(str(place.line)) for place in places if place.line), default=0)
    for place in places:
        lines = source_lines(place.file)
        if place.line and 0 < place.line <= len(lines):
            text, carets = excerpt(lines[place.line - 1], place)
            yield f"    {style(f'{place.line:>{width}} |', fg='blue')} {text}"
            yield f"    {style(' ' * width + ' |', fg='blue')} {style(carets, fg=hue, bold=True)}"


def _styler(color: bool) -> _Style:
    if not color:
        return _unstyled
    from click import style

    return style

"""A comparison for people: as text for the terminal, and as Markdown for release notes."""

import re
from collections.abc import Iterator

from click import style, unstyle

from toollint.core.findings import Finding
from toollint.diff import Comparison, Grade
from toollint.output.markdown import code
from toollint.output.text import counted, printable

_HUES = {Grade.BREAKING: "red", Grade.COMPATIBLE: "green", Grade.WORDING: "blue"}
_QUOTED = re.compile(r"""((?<!\w)'[^']+'|"(?:[^"\\]|\\.)*")""")


def summary(comparison: Comparison) -> str:
    counts = [
        counted(len(findings), f"{grade.name.lower()} change")
        for grade in Grade
        if (findings := comparison.graded(grade))
    ]
    if comparison.gaps:
        counts.append(f"{len(comparison.gaps)} not compared")
    return " • ".join([counted(len(comparison.entries), "tool"), *(counts or ["no changes"])])


def text(comparison: Comparison, *, color: bool = False) -> str:
    lines = [f"{style('✓', fg='green') if comparison.ok else style('✗', fg='red')} {summary(comparison)}"]
    for heading, hue, findings in _sections(comparison):
        lines += ["", style(heading, fg=hue, bold=True)]
        for finding in findings:
            place = f" {style(printable(str(finding.places[0])), dim=True)}" if finding.places else ""
            lines.append(f"  {printable(finding.message)}{place}")
            if finding.remedy:
                lines.append(f"    fix: {printable(finding.remedy)}")
    return "\n".join(lines if color else map(unstyle, lines))


def markdown(comparison: Comparison) -> str:
    lines = ["## Tool changes"]
    for heading, _, findings in _sections(comparison):
        lines += ["", f"### {heading}", "", *(f"- {_escaped(finding.message)}" for finding in findings)]
    return "\n".join(lines if comparison.findings else [*lines, "", "No changes."])


def _sections(comparison: Comparison) -> Iterator[tuple[str, str, list[Finding]]]:
    if comparison.gaps:
        yield "Not compared", "yellow", comparison.gaps
    for grade, hue in _HUES.items():
        if findings := comparison.graded(grade):
            yield f"{grade.name.capitalize()} changes", hue, findings


def _escaped(message: str) -> str:
    """Set names and values as code, and keep the rest from being read as markup."""
    parts = _QUOTED.split(printable(message))
    parts[::2] = [re.sub(r"[\\`*_\[\]<>&~|#@$]", r"\\\g<0>", part) for part in parts[::2]]
    parts[1::2] = [code(part[1:-1] if part.startswith("'") else part) for part in parts[1::2]]
    return "".join(parts)

"""The findings that a project has accepted for now. They are matched by what is wrong, not by line or message."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from toollint.core.errors import InputError
from toollint.core.files import encode, read_text, shown_path, write_atomically
from toollint.core.findings import Finding, Severity
from toollint.core.report import LintReport
from toollint.lint.rules.reported import FIXED_RULES

FORMAT = 1
_REWRITE = "Restore the file, or delete it and run `toollint validate --write-baseline`."
_LONGEST_FACET = 60
_OF_TOTALS = ("too_many_tools", "token_budget")
"""These point at whichever tool or parameter is first or largest, so only their facets say what they are about."""
_MISSING = ("missing_description", "missing_param_description")
_STRICTER_IN_BUILDS = ("missing_param_description",)


class Known(NamedTuple):
    """One accepted finding."""

    tools: tuple[str, ...]
    rule: str
    parameter: str
    severity: str
    """The severity that the rule gave, so that an accepted warning does not excuse a later error."""
    about: tuple[str, ...] = ()
    """The finding's facets. An entry with none, as all of 0.2.0's are, accepts any."""

    @classmethod
    def of(cls, finding: Finding) -> "Known":
        severity = Severity.ERROR if finding.check in _STRICTER_IN_BUILDS else finding.severity
        about = tuple(sorted(map(_stored, finding.facets)))
        return cls(tuple(sorted(finding.tools)), finding.check, finding.parameter or "", severity.value, about)

    def covers(self, other: "Known") -> bool:
        """Tell whether this entry accepts `other`. A finding about several tools or facets may lose some."""
        is_as_grave = self.severity in (other.severity, Severity.ERROR.value)
        if self.about and self.rule in _OF_TOTALS:
            return is_as_grave and self.about == other.about
        if self.about and not Counter(other.about) <= Counter(self.about):
            return False
        return is_as_grave and bool(self.tools) == bool(other.tools) and Counter(other.tools) <= Counter(self.tools)


def _stored(facet: str) -> str:
    if len(facet) <= _LONGEST_FACET and facet.isprintable():
        return facet
    import hashlib  # Loads OpenSSL, and few facets are this long.

    return hashlib.sha256(facet.encode(errors="surrogatepass")).hexdigest()[:12]


class Baseline(NamedTuple):
    known: Sequence[Known] = ()

    @classmethod
    def of(cls, findings: Iterable[Finding]) -> "Baseline":
        return cls([Known.of(finding) for finding in findings if finding.check not in FIXED_RULES])

    def sift(self, findings: Sequence[Finding]) -> tuple[list[Finding], int]:
        """Return the new findings, and how many entries matched none. Each entry excuses one finding."""
        unused = Counter(self.known)
        inexact = []
        for finding in findings:
            known = Known.of(finding)
            exact = known if unused[known] else known._replace(about=())
            if finding.check not in FIXED_RULES and unused[exact]:
                unused[exact] -= 1
            else:
                inexact.append(finding)
        spare: dict[tuple[str, ...], list[Known]] = defaultdict(list)
        for known in +unused:
            if known.about and known.rule in _OF_TOTALS:
                spare[_subject(known)].append(known)
            for tool in known.tools or ("",):
                spare[known.rule, known.parameter, tool].append(known)
        new = []
        for finding in inexact:
            known = Known.of(finding)
            key = known.rule, known.parameter, min(known.tools, default="")
            candidates = [] if finding.check in FIXED_RULES else spare[key] + spare[_subject(known)]
            if wider := next((each for each in candidates if unused[each] and each.covers(known)), None):
                unused[wider] -= 1
            else:
                new.append(finding)
        # 0.2.0 reported a description that is only a placeholder as `placeholder_text`. What was accepted stays so.
        for finding in [each for each in new if each.check in _MISSING]:
            former = Known(tuple(finding.tools), "placeholder_text", finding.parameter or "", Severity.WARNING.value)
            if unused[former] and "placeholder" in finding.facets:
                unused[former] -= 1
                new.remove(finding)
        return new, unused.total()

    def dumps(self) -> bytes:
        """Return the file: sorted, and one finding to a line, so that it diffs and merges well."""
        rows = (
            {"tools": each.tools, "rule": each.rule, "parameter": each.parameter or None, "severity": each.severity}
            | ({"about": each.about} if each.about else {})
            for each in sorted(self.known)
        )
        body = ",".join(f"\n    {json.dumps(row, ensure_ascii=False)}" for row in rows)
        return encode(f'{{\n  "format": {FORMAT},\n  "findings": [{body}\n  ]\n}}\n')


def write_baseline(path: Path, report: LintReport, *, is_whole: bool) -> tuple[LintReport, int]:
    """Accept a report's findings. Return the report of those that cannot be accepted, and the file's entry count.

    Unless the report is of the whole project, the file keeps its entries about tools that were not checked.
    """
    earlier = read_baseline(path).known if path.exists() else ()  # This also refuses to replace some other file.
    accepted = Baseline.of(report.standing).known
    checked = {entry.spec.name for entry in report.entries}
    unchecked = [each for each in earlier if not (each.tools and checked.issuperset(each.tools))]
    rewritten = {*accepted, *(each._replace(about=()) for each in accepted)}
    kept = [] if is_whole else [each for each in unchecked if each not in rewritten]
    write_atomically(path, Baseline([*accepted, *kept]).dumps())
    remaining = [finding for finding in report.findings if finding.check in FIXED_RULES]
    return replace(report, findings=remaining, baselined=len(accepted)), len(accepted) + len(kept)


def read_baseline(path: Path) -> Baseline:
    shown = shown_path(path)
    if not path.exists():
        raise InputError(f"{shown}: there is no such baseline. Correct the path, or create it with --write-baseline.")
    text = read_text(path)
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{shown}:{error.lineno}: the baseline is not valid JSON ({error.msg}). {_REWRITE}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{shown}: the baseline is nested too deeply, or has a huge number. {_REWRITE}") from None
    match document:
        case {"format": int(version)} if version > FORMAT:
            raise InputError(f"{shown}: baseline format {version} needs a newer toollint-build. Upgrade it.")
        case {"format": 1, "findings": list(rows)}:
            return Baseline([_known(row, f"{shown}: findings[{index}]") for index, row in enumerate(rows)])
    raise InputError(f'{shown}: not a baseline, as it lacks "format" or "findings". Check the path.')


def _known(row: object, where: str) -> Known:
    match row:
        case {
            "tools": list(tools),
            "rule": str(rule),
            "parameter": str() | None as parameter,
            "severity": "error" | "warning" as severity,
            **rest,
        } if all(isinstance(tool, str) for tool in tools):
            about = rest.get("about", [])
            if not (isinstance(about, list) and all(isinstance(each, str) for each in about)):
                raise InputError(f'{where} has an "about" that is not a list of strings. {_REWRITE}')
            return Known(tuple(sorted(tools)), rule, parameter or "", severity, tuple(sorted(about)))
    raise InputError(f'{where} needs "tools", "rule", "parameter" and "severity". {_REWRITE}')


def _subject(known: Known) -> tuple[str, ...]:
    return known.rule, *known.about

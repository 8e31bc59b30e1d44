"""The report as SARIF 2.1.0, for code scanning."""

import hashlib
import json
import os
from collections import Counter
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from toollint.core.findings import Finding, Place
from toollint.core.report import LintReport, Outcome
from toollint.lint import RULES
from toollint.output.places import file_places
from toollint.output.text import printable

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_Json = dict[str, Any]


def render(report: Outcome) -> str:
    """Return one run, in ASCII, that describes each rule with a result."""
    findings = report.errors + report.warnings
    rules = list(dict.fromkeys(finding.check for finding in findings))
    seen: Counter[str] = Counter()
    results = []
    for finding in findings:
        identity = json.dumps([finding.check, sorted(finding.tools), finding.parameter])
        seen[identity] += 1
        fingerprint = f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}:{seen[identity]}"
        results.append(_result(finding, rules.index(finding.check), fingerprint))
    driver = {"name": "toollint", "version": version("toollint-build"), "rules": [_rule(name) for name in rules]}
    run: _Json = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    run["properties"] = {"tools": len(report.entries), "skipped": [], "embedder": None}
    if isinstance(report, LintReport):
        run["properties"] |= {"skipped": report.skipped, "embedder": report.embedder}
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(name: str) -> _Json:
    if name not in RULES:
        return {"id": name}
    manual = RULES[name].manual
    return {
        "id": name,
        "shortDescription": {"text": manual.partition("\n")[0]},
        "fullDescription": {"text": " ".join(" ".join(manual.split("\n\n")[:2]).split())},
        "help": {"text": manual, "markdown": manual},
    }


def _result(finding: Finding, rule_index: int, fingerprint: str) -> _Json:
    first, *others = file_places(finding) or [_stand_in(finding)]
    # GitHub needs a file and a line for every result.
    locations = [{"physicalLocation": _physical(place)} for place in (replace(first, line=first.line or 1), *others)]
    return {
        "ruleId": finding.check,
        "ruleIndex": rule_index,
        "level": finding.severity.value,
        "message": {"text": _plain(" ".join(filter(None, [finding.message, finding.remedy])))},
        "locations": locations[:1],
        "relatedLocations": [{"id": number, **other} for number, other in enumerate(locations[1:], 1)],
        "partialFingerprints": {"toollintFinding/v1": fingerprint},
        "properties": {"tools": finding.tools, "parameter": finding.parameter},
    }


def _stand_in(finding: Finding) -> Place:
    """Return a place for a finding that is in no file: its line of standard input, or else the project's settings."""
    piped = next((place for place in finding.places if place.file == "<stdin>"), None)
    return replace(piped, file="stdin") if piped else Place("pyproject.toml")


def _physical(place: Place) -> _Json:
    path = Path(place.file)
    artifact = {"uri": path.as_uri() if path.is_absolute() else quote(os.fsencode(place.file))}
    region = {"startLine": place.line, "startColumn": place.column, "endColumn": place.end_column}
    known = {key: value for key, value in region.items() if value}
    return {"artifactLocation": artifact, **({"region": known} if known else {})}


def _plain(text: str) -> str:
    """Even in plain text, SARIF reads `{0}` as a placeholder and `[text](target)` as a link."""
    text = printable(text).replace("{", "{{").replace("}", "}}")
    if "](" not in text:
        return text
    return text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")

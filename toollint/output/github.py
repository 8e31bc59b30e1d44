"""The report as workflow commands, which GitHub Actions shows as annotations."""

from toollint.core.findings import Finding
from toollint.core.report import Outcome
from toollint.output.places import file_places
from toollint.output.terminal import notes, summary
from toollint.output.text import printable


def render(report: Outcome) -> str:
    """Return one line for each finding, errors first since GitHub shows only the first few, then the summary."""
    return "\n".join([*map(_command, report.errors + report.warnings), summary(report), *notes(report)])


def _command(finding: Finding) -> str:
    places = file_places(finding)
    properties: dict[str, object] = {}
    if places:
        first = places[0]
        properties = {"file": first.file, "line": first.line, "col": first.column, "endColumn": first.end_column}
    properties["title"] = f"toollint ({finding.check})"
    # The log shows the message without its properties, so the message repeats the place.
    lines = [f"{places[0]}: {finding.message}" if places else finding.message]
    lines += [f"Also at {', '.join(map(str, places[1:]))}"] if places[1:] else []
    lines += [f"fix: {finding.remedy}"] if finding.remedy else []
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items() if value)
    return f"::{finding.severity.value} {listed}::{'%0A'.join(map(_data, lines))}"


def _data(text: str) -> str:
    return printable(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")

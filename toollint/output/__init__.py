"""Turn a lint report or a diff into text. Nothing here prints."""

from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from toollint.core.report import Outcome


class Format(NamedTuple):
    """A value of `--format`. Its writers are given as `module.function`, so that only the one in use is imported."""

    label: str
    """What `--help` calls it."""
    lint: str | None
    """Takes a `LintReport` and returns the text. None if the format is not offered for a lint."""
    diff: str | None
    """The same for a `Comparison`."""


TEXT = "rich"
"""The format for people. Its writers also take the terminal's options."""
FORMATS = {
    TEXT: Format("text (rich, the default)", lint="terminal.render", diff="changes.text"),
    "markdown": Format("Markdown for release notes", lint=None, diff="changes.markdown"),
    "json": Format("JSON", lint="json_report.render", diff="json_report.render"),
    "sarif": Format("SARIF 2.1.0", lint="sarif.render", diff="sarif.render"),
    "github": Format("GitHub annotations", lint="github.render", diff="github.render"),
}


def render(name: str, kind: Literal["lint", "diff"], outcome: "Outcome", **options: bool) -> str:
    module, function = getattr(FORMATS[name], kind).split(".")
    text: str = getattr(import_module(f"{__name__}.{module}"), function)(outcome, **options)
    return text

"""The reports that programs read. Each is imported only when it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toollint.core.report import LintReport

DATA_FORMATS = {"json": "json_report", "sarif": "sarif", "github": "github"}
"""By the value of `--format`: the module of `toollint.output` that writes it."""


def render_data(report: "LintReport", name: str) -> str:
    text: str = import_module(f"toollint.output.{DATA_FORMATS[name]}").render(report)
    return text

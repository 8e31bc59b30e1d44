"""Hold a build to the contract that the `compatible-with` setting names."""

from dataclasses import replace
from pathlib import Path

from toollint.core.catalog import Catalog
from toollint.core.errors import InputError
from toollint.core.files import read_bytes, shown_path
from toollint.core.findings import Finding, Severity
from toollint.diff.changes import Grade
from toollint.diff.tools import compare
from toollint.sources.data_file import read_document


def breaks_against(root: Path, setting: str, catalog: Catalog) -> list[Finding]:
    """Return the catalog's breaking changes. Its unresolved tools are left to the rule that reports them."""
    file = root / setting
    command = f"`toollint export . --to contract > {setting}`"
    if not file.is_file():
        raise InputError(f"{shown_path(file)}: `compatible-with` names it, but it is no file. Write it with {command}.")
    committed = read_document(read_bytes(file), shown_path(file)).catalog
    if not committed.entries:
        raise InputError(
            f"{shown_path(file)}: `compatible-with` names it, but it has no tools. Write it with {command}."
        )
    remedy = f"Undo the change or, if the break is meant, record it with {command}."
    return [
        replace(finding, check=Grade.BREAKING.value, remedy=remedy)
        for finding in compare(committed, catalog).findings
        if finding.severity is Severity.ERROR and finding.check in (Grade.BREAKING.value, "unresolved_output")
    ]

"""`file.py:TOOLS`: the one Python source that is run. It runs in a process of its own."""

import json
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from toollint.core.backports import python_command
from toollint.core.catalog import Catalog, Entry
from toollint.core.errors import InputError
from toollint.core.files import read_bytes, shown_path
from toollint.core.findings import Finding, Place, Severity
from toollint.runtime import ToolSpec
from toollint.sources.reader import SourceArgument, SourceContents

TIME_LIMIT = 120
_STDERR = 2


def read_object(source: SourceArgument) -> SourceContents:
    file, _, name = source.text.rpartition(":")
    return read_imported(Path(file), name)


def read_imported(path: Path, name: str) -> SourceContents:
    read_bytes(path)  # A missing or unreadable file is reported as for any other source.
    source = f"{shown_path(path)}:{name}"
    with tempfile.TemporaryDirectory() as folder:
        answer_file = Path(folder, "answer.json")
        command = [*python_command("toollint.sources.live.child_process"), str(path), name, str(answer_file)]
        try:
            run = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=_STDERR, timeout=TIME_LIMIT, check=False)
        except subprocess.TimeoutExpired:
            raise InputError(
                f"{source}: importing and listing it did not end within {TIME_LIMIT} seconds. "
                'Put what runs the program under `if __name__ == "__main__":`.'
            ) from None
        if not answer_file.exists():
            raise InputError(f"{source}: Python ended with status {run.returncode}. Run the file to see why.")
        answer = json.loads(answer_file.read_bytes())
    if "error" in answer:
        raise InputError(answer["error"])

    catalog = Catalog()
    for item in answer["items"]:
        place = Place(item["file"], item["line"])
        if "tool" in item:
            spec = replace(ToolSpec.from_mcp(item["tool"]), keywords=tuple(item["keywords"]))
            catalog.entries.append(Entry(spec, place))
        else:
            message = f"'{item['name']}' in {source} cannot be read: {item['reason']}."
            catalog.findings.append(
                Finding("unresolved", Severity.ERROR, message, [item["name"]], places=[place], remedy=item["remedy"])
            )
    return SourceContents(catalog)

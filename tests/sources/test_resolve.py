import subprocess
import sys

from toollint.sources import resolve

READER = """
from toollint.core.catalog import Catalog, Entry
from toollint.runtime import ToolSpec
from toollint.sources.reader import SourceContents

def read(source):
    return SourceContents(Catalog([Entry(ToolSpec(source.text.removeprefix("shelf:")))]))
"""


def test_a_new_kind_takes_one_file_and_one_row(tmp_path, monkeypatch):
    (tmp_path / "shelf.py").write_text(READER)
    monkeypatch.setattr("toollint.sources.__path__", [*sys.modules["toollint.sources"].__path__, str(tmp_path)])
    monkeypatch.setattr(resolve, "_KINDS", (*resolve._KINDS, (lambda text: text.startswith("shelf:"), "shelf:read")))
    assert [entry.spec.name for entry in resolve.resolve(["shelf:dust"]).catalog.entries] == ["dust"]


def test_no_reader_is_imported_before_it_is_needed():
    code = "import sys, toollint.sources.resolve; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "toollint.sources.resolve" in loaded
    assert {f"toollint.sources.{reader.partition(':')[0]}" for _, reader in resolve._KINDS}.isdisjoint(loaded)

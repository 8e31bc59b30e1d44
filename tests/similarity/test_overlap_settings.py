import json
import shutil
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from toollint.cli import main
from toollint.core.catalog import Catalog, Entry
from toollint.core.config import MODEL, Settings, load_settings
from toollint.core.errors import InputError
from toollint.lint import run as lint
from toollint.runtime import ToolSpec
from toollint.similarity.embedder import load_embedder

PARAPHRASES = {"ban_member": "Ban a member from the server.", "block_user": "Ban a user from the chat server."}
COPIES = dict.fromkeys(("water", "soak", "drench"), "Water one bed of the garden.")


def run(tools, *, for_build=True, **settings):
    entries = [Entry(ToolSpec(name, text, {"type": "object", "properties": {}})) for name, text in tools.items()]
    report = lint(Catalog(entries), Settings(**settings), for_build=for_build)
    return report.embedder, [finding.tools for finding in report.findings if finding.check == "semantic_overlap"]


def project(folder, table):
    (folder / "pyproject.toml").write_text(f"[tool.toollint]\n{table}\n", encoding="utf-8")
    return folder


@pytest.mark.parametrize(
    ("allowed", "left"),
    [
        ((), [["water", "soak", "drench"]]),
        ((("soak", "water"),), [["water", "soak", "drench"]]),
        ((("soak", "water"), ("water", "drench")), [["soak", "drench"]]),
        ((("drench", "soak", "water", "other"),), []),
    ],
)
def test_only_the_listed_pairs_are_allowed(allowed, left):
    assert run(COPIES, allowed_overlaps=allowed) == (None, left)


@pytest.mark.parametrize("value", ['["water", "soak"]', '[["water"]]'])
def test_an_allowed_overlap_needs_an_array_of_two_names(tmp_path, value):
    with pytest.raises(InputError, match="allowed-overlaps"):
        load_settings(project(tmp_path, f"allowed-overlaps = {value}"))


def test_a_model_folder_is_relative_to_the_project(tmp_path):
    assert load_settings(project(tmp_path, 'embedder = "models/mini"')).embedder == str(tmp_path / "models/mini")


def test_without_the_extra_only_a_named_model_is_an_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    load_embedder.cache_clear()
    assert run(PARAPHRASES, for_build=False) == (None, [])
    with pytest.raises(InputError, match=r"pip install 'toollint-build\[semantic\]'"):
        run(PARAPHRASES, embedder=MODEL)


@pytest.mark.slow
def test_a_build_uses_the_model_only_if_told_to():
    found = (MODEL, [list(PARAPHRASES)])
    assert run(PARAPHRASES) == run(PARAPHRASES, for_build=False, embedder="none") == (None, [])
    assert run(PARAPHRASES, embedder=MODEL) == run(PARAPHRASES, for_build=False) == found


@pytest.mark.slow
def test_the_model_does_not_equate_opposites():
    tools = {f"flip_{way}": f"Flip a picture {way}ly." for way in ("horizontal", "vertical")}
    assert run(tools, embedder=MODEL) == (MODEL, [])


@pytest.mark.slow
def test_any_text_gives_a_unit_vector_that_depends_on_it_alone():
    embed = load_embedder().embed
    texts = ["Water a bed.", "", "\ud800", "天气", "long " * 2000]
    vectors = embed(texts)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert np.array_equal(vectors[:1], embed(texts[:1]))
    assert embed([]).shape == (0, 384)


@pytest.mark.slow
def test_a_folder_works_as_the_hub_does_and_a_broken_one_is_an_error(tmp_path):
    from toollint.similarity.embedder import _from_hub

    with pytest.raises(InputError, match="no such folder"):
        load_embedder(str(tmp_path / "absent"))
    model, tokenizer = _from_hub()
    shutil.copy(tokenizer, tmp_path / "tokenizer.json")
    with pytest.raises(InputError, match=r"has no model\.onnx"):
        load_embedder(str(tmp_path))
    (tmp_path / "model.onnx").write_text("not a model")
    with pytest.raises(InputError, match="could not be loaded"):
        load_embedder(str(tmp_path))
    shutil.copy(model, tmp_path / "model.onnx")
    assert run(PARAPHRASES, embedder=str(tmp_path)) == (str(tmp_path), [list(PARAPHRASES)])


@pytest.mark.slow
@pytest.mark.parametrize("form", [[], ["--format", "json"]])
def test_the_report_names_the_model(tmp_path, monkeypatch, form):
    monkeypatch.chdir(tmp_path)
    tools = [{"name": name, "description": text, "parameters": []} for name, text in PARAPHRASES.items()]
    (tmp_path / "tools.json").write_text(json.dumps(tools))
    assert MODEL in CliRunner().invoke(main, ["check", "tools.json", *form]).stdout


def test_aliases_of_one_function_are_told_of_the_setting(tmp_path):
    (tmp_path / "beds.py").write_text(
        "from mcp.server.fastmcp import FastMCP\n"
        "server = FastMCP()\n"
        "@server.tool(name='soak')\n"
        "@server.tool()\n"
        "def water():\n"
        "    'Water every bed of the garden.'\n"
    )
    report = json.loads(CliRunner().invoke(main, ["check", str(tmp_path), "--format", "json"]).stdout)
    [finding] = report["errors"]
    assert (finding["check"], len(finding["places"])) == ("semantic_overlap", 1)
    assert "allowed-overlaps" in finding["remedy"]

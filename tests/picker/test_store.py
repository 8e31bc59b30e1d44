import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from toollint import ToolSpec
from toollint.picker import ToolPicker, store
from toollint.picker.store import VectorStore, _users_folder

TOOLS = [ToolSpec("forecast", "Tell the weather. \ud800"), ToolSpec("mail", "Send a message.")]
WRITER = """
import sys, numpy
from pathlib import Path
from toollint.picker.store import VectorStore
for number in range(15):
    vectors = {f"{name}{number}": numpy.full(4, number) for name in ("all", sys.argv[2])}
    VectorStore("m", Path(sys.argv[1])).write(vectors)
"""


class Letters:
    def __init__(self, cache_key="letters", alphabet="aeimst"):
        self.cache_key, self.alphabet, self.asked = cache_key, alphabet, []

    def embed(self, texts):
        self.asked += texts
        return [[text.count(letter) / 3 for letter in self.alphabet] for text in texts]


def start(tools=TOOLS, key="letters", **options):
    """Return the texts that a start embeds, having checked that it ranks as one without a store does."""
    model = Letters(key)
    picker = ToolPicker(tools, embedder=model, **options)
    asked = list(model.asked)
    assert picker.rank("a private message") == ToolPicker(tools, embedder=model, cache=False).rank("a private message")
    return asked


def test_only_new_texts_of_a_model_are_embedded(users_cache):
    assert len(start()) == 4
    assert start() == []
    assert start([*TOOLS, ToolSpec("mail", "Post a letter.")]) == ["Post a letter."]
    assert len(start(key="another model")) == 4
    assert VectorStore("letters").read(["a private message", "mail"]).keys() == {"mail"}
    assert b"message" not in (users_cache / store._FILE).read_bytes()


@pytest.mark.parametrize("options", [{"key": None}, {"cache": False}])
def test_nothing_is_stored_for_an_unknown_model_or_when_told_not_to(options, users_cache):
    assert start(**options) == start(**options) != []
    assert not users_cache.exists()


def test_the_folder_can_be_chosen(tmp_path, monkeypatch, users_cache):
    assert start(cache=tmp_path / "own") != start(cache=str(tmp_path / "own")) == []
    assert not users_cache.exists()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert _users_folder() == tmp_path / "toollint"


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: b"",
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
        lambda data: data.replace(np.float32(1 / 3).tobytes(), np.float32(9).tobytes()),
        lambda data: data.replace(b"checksum", b"checkrum"),
    ],
)
def test_a_damaged_file_is_mended(damage, users_cache):
    start()
    file = users_cache / store._FILE
    file.write_bytes(damage(file.read_bytes()))
    assert start() != []
    assert start() == []


def test_a_folder_that_cannot_be_made_only_costs_time(users_cache):
    users_cache.write_text("A file is in the way.")
    assert len(start()) == len(start()) == 4


def test_a_read_only_file_is_still_read(monkeypatch):
    start()
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda path, **_: connect(f"{path.as_uri()}?mode=ro", uri=True))
    assert start([*TOOLS, ToolSpec("pay")]) == start([*TOOLS, ToolSpec("pay")]) == ["pay"]


def test_a_locked_file_is_passed_over_and_kept(users_cache, monkeypatch):
    start()
    monkeypatch.setattr(store, "_PATIENCE_SECONDS", 0)
    with closing(sqlite3.connect(users_cache / store._FILE)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert len(start()) == 4
    assert start() == []


def test_processes_share_a_new_file(users_cache):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, users_cache, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    expected = {f"{name}{number}": [number] * 4 for name in ("all", *"abc") for number in range(15)}
    assert {text: vector.tolist() for text, vector in VectorStore("m").read(expected).items()} == expected


def test_the_oldest_vectors_make_room(monkeypatch):
    monkeypatch.setattr(store, "_MOST_VECTORS", 2)
    for text in "abc":
        VectorStore("m").write({text: np.ones(2)})
    assert VectorStore("m").read("abc").keys() == {"b", "c"}


def test_a_key_that_was_kept_for_another_model_is_named():
    start()
    with pytest.raises(ValueError, match="give it a new cache_key"):
        ToolPicker(TOOLS, embedder=Letters(alphabet="ae")).select("weather")


@pytest.mark.slow
def test_the_real_models_vectors_are_stored(monkeypatch):
    from toollint.similarity.embedder import load_embedder

    first, model, asked = ToolPicker(TOOLS).rank("rain"), load_embedder("all-MiniLM-L6-v2"), []
    embed = model.embed
    monkeypatch.setattr(model, "embed", lambda texts: asked.extend(texts) or embed(texts))
    assert (ToolPicker(TOOLS).rank("rain"), asked) == (first, ["rain"])

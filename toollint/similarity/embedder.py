"""Sentence vectors from all-MiniLM-L6-v2, which the `semantic` extra runs."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toollint.core.config import MODEL, NO_MODEL
from toollint.core.errors import InputError

if TYPE_CHECKING:
    from toollint.similarity.vectors import Vectors

_LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub")
_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
"""Pinned, so that a verdict cannot change with the hub, and a cached copy needs no network."""
_LENGTHS = {
    "padding": None,
    "truncation": {"direction": "Right", "max_length": 256, "strategy": "LongestFirst", "stride": 0},
}


def chosen_embedder(setting: str | None, *, for_build: bool) -> str | None:
    """Return the model or folder that a run uses. A build's verdict never depends on what happens to be installed."""
    if setting is None:
        return MODEL if not for_build and _is_installed() else None
    return None if setting == NO_MODEL else setting


class OnnxEmbedder:
    """A sentence model in ONNX form, with mean pooling."""

    def __init__(self, model: Path, tokenizer: Path, name: str | None = None) -> None:
        """`name` is given for a model that never changes, so that its stored vectors are valid on any machine."""
        import onnxruntime
        from tokenizers import Tokenizer

        # tokenizers 1.0 changed how lengths are set, and added a compile step. Its file format stayed the same.
        loaded: Any = Tokenizer.from_str(json.dumps(json.loads(tokenizer.read_bytes()) | _LENGTHS))
        self._tokenizer = loaded.compile() if hasattr(loaded, "compile") else loaded
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._dimensions = len(self._vector(""))
        # A file's place, size and time tell one model from another without reading it again.
        files = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in (model, tokenizer)]
        self.cache_key = json.dumps([name or files, _LENGTHS])

    def embed(self, texts: Sequence[str]) -> "Vectors":
        """Return a unit vector for each text. Each runs alone, so that it does not depend on the others."""
        import numpy as np

        vectors = {text: self._vector(text) for text in set(texts)}
        return np.array([vectors[text] for text in texts], dtype=np.float32).reshape(len(texts), self._dimensions)

    def _vector(self, text: str) -> "Vectors":
        import numpy as np

        # JSON can hold a lone surrogate, which the tokenizer refuses.
        ids = np.array([self._tokenizer.encode(text.encode(errors="replace").decode()).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0].mean(axis=0)
        vector: Vectors = mean / np.linalg.norm(mean)
        return vector


@cache
def load_embedder(name: str = MODEL) -> OnnxEmbedder:
    """Load the model from the hub or its cache, or from the folder `name`. Any failure is an `InputError`."""
    if not _is_installed():
        raise InputError(f"The embedder {name} needs an extra: pip install 'toollint-build[semantic]'")
    try:
        model, tokenizer = _from_hub() if name == MODEL else _from_folder(Path(name))
        return OnnxEmbedder(model, tokenizer, f"{_REPOSITORY}@{_REVISION}" if name == MODEL else None)
    except Exception as error:  # These libraries share no narrower class.
        cause = " ".join(str(error).split()).rstrip(".")
        raise InputError(
            f"The embedder {name} could not be loaded: {cause}. In [tool.toollint], set embedder to "
            f'"{MODEL}", to a folder with model.onnx and tokenizer.json, or to "{NO_MODEL}".'
        ) from error


def _is_installed() -> bool:
    return all(map(find_spec, _LIBRARIES))


def _from_hub() -> list[Path]:
    from huggingface_hub import hf_hub_download

    files = ("onnx/model.onnx", "tokenizer.json")
    return [Path(hf_hub_download(_REPOSITORY, file, revision=_REVISION)) for file in files]


def _from_folder(folder: Path) -> list[Path]:
    nested = folder / "onnx" / "model.onnx"
    files = [nested if nested.is_file() else folder / "model.onnx", folder / "tokenizer.json"]
    if missing := [file.name for file in files if not file.is_file()]:
        raise FileNotFoundError(f"it has no {' or '.join(missing)}" if folder.is_dir() else "there is no such folder")
    return files

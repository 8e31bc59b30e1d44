"""What turns a text into a vector: the built-in model, one in a folder, OpenAI's, or the user's own."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from toollint.core.config import MODEL, NO_MODEL
from toollint.core.errors import InputError
from toollint.similarity.embedder import chosen_embedder, load_embedder

AUTO = "auto"
_OPENAI_BYTES = 3000
"""A token has at least one byte, so a batch of 96 texts stays within OpenAI's 300,000 tokens a request."""

Embed = Callable[[list[str]], Any]


class Embedder(Protocol):
    def embed(self, texts: list[str], /) -> Any:
        """Return one vector for each text, as an array or as lists of numbers."""


EmbedderChoice = Embedder | Embed | str | Path | None


@dataclass(frozen=True)
class Model:
    embed: Embed
    cache_key: str | None
    """What tells its vectors from any other model's. Without it they cannot be stored."""
    reads_only_english: bool = False


class OpenAIEmbeddings:
    """Vectors from OpenAI's API, or from a server that speaks it. Tools' texts and users' messages are sent there.

    `api_key` and `base_url` default to the variables `OPENAI_API_KEY` and `OPENAI_BASE_URL`.
    """

    def __init__(
        self, *, model: str = "text-embedding-3-small", api_key: str | None = None, base_url: str | None = None
    ) -> None:
        try:
            import openai
        except ImportError as error:
            raise InputError("OpenAIEmbeddings needs OpenAI's SDK: pip install openai") from error
        try:
            self._client = openai.OpenAI(api_key=api_key, base_url=base_url)
        except openai.OpenAIError as error:
            raise InputError("OpenAIEmbeddings has no key. Set OPENAI_API_KEY, or pass api_key.") from error
        self._model = model
        self.cache_key = f"{self._client.base_url} {model}"

    def embed(self, texts: list[str]) -> list[list[float]]:
        """Return a vector for the start of each text."""
        if not texts:
            return []
        # The API refuses a text that is empty or too long.
        starts = [text.encode(errors="replace")[:_OPENAI_BYTES].decode(errors="ignore") or " " for text in texts]
        answered = self._client.embeddings.create(input=starts, model=self._model).data
        return [each.embedding for each in sorted(answered, key=lambda each: each.index)]


def model_of(embedder: EmbedderChoice) -> Model | None:
    """Return the model that `ToolPicker`'s argument stands for, or None for words alone."""
    if isinstance(embedder, str) and embedder == AUTO:
        try:
            return model_of(chosen_embedder(None, for_build=False))
        except InputError as error:
            cause = " ".join(str(error.__cause__).split())
            warnings.warn(f"Picking by words alone, since {MODEL} could not be loaded: {cause}", stacklevel=3)
            return None
    if embedder is None or (isinstance(embedder, str) and embedder == NO_MODEL):
        return None
    if isinstance(embedder, str | Path):
        loaded = load_embedder(str(embedder))
        return Model(loaded.embed, loaded.cache_key, reads_only_english=embedder == MODEL)
    if not callable(embed := getattr(embedder, "embed", embedder)):
        raise TypeError(f"The embedder must be a function or have embed(texts), which {type(embedder).__name__} lacks.")
    key = getattr(embedder, "cache_key", None)
    return Model(embed, key if isinstance(key, str) else None)

"""What a program written for toolpicker 1.0 needs, beyond the names that it shares with us."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from toollint.runtime import ToolSpec
from toollint.runtime.spec import Json

_EXAMPLES = 'Pass ToolPicker(source, examples={"tool_name": ["a query"]}).'
_RANK = "ToolPicker.rank(query) gives each tool's lexical, semantic and joined score."
COUNTERPARTS = {
    "BM25Retriever": "Use ToolPicker(source, embedder=None).",
    "CachedEmbedder": "ToolPicker stores the vectors of OpenAIEmbeddings, and of any embedder that has a cache_key.",
    "EmbeddingNNIntent": _EXAMPLES,
    "EmbeddingProvider": "Pass ToolPicker any object with embed(texts) as its embedder.",
    "HashEmbedder": "For a test without a model, use ToolPicker(source, embedder=None).",
    "IntentClassifier": _EXAMPLES,
    "IntentExample": _EXAMPLES,
    "Retriever": _RANK,
    "SemanticRetriever": _RANK,
    "count_tokens": "Each Match of ToolPicker.rank(query) has its tokens.",
    "default_serialise": 'Use picker.select(query).export("openai").',
    "pack_to_budget": "Use picker.select(query, token_budget=...).",
    "reciprocal_rank_fusion": _RANK,
}
"""What to use for each of toolpicker's names that is not here."""


@dataclass(frozen=True, init=False)
class Tool(ToolSpec):
    """A `ToolSpec` under toolpicker's field names. `id` and `metadata` are only kept: a tool is known by its name."""

    id: str = field(default="", kw_only=True)
    metadata: Json | None = field(default=None, kw_only=True)

    def __init__(
        self,
        *,
        id: str | None = None,
        name: str,
        description: str | None = None,
        parameters_schema: Json | None = None,
        keywords: Sequence[str] = (),
        metadata: Json | None = None,
        **fields: Any,
    ) -> None:
        schema: Json = {"input_schema": parameters_schema} if parameters_schema else {}
        super().__init__(name, description, keywords=keywords, **(schema | fields))
        object.__setattr__(self, "id", name if id is None else id)
        object.__setattr__(self, "metadata", metadata or {})

    @property
    def parameters_schema(self) -> Json:
        return self.input_schema

"""The `[tool.toollint.eval]` table, and `tooltangle.toml` for a project that comes from tooltangle."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from toollint.core.errors import InputError
from toollint.core.files import shown_path
from toollint.core.pyproject import read_pyproject, read_toml, table

PEER_FILE = "tooltangle.toml"
PEER_QUERIES = Path(".tooltangle/queries.jsonl")
_GEMINI_FALLBACKS = ("gemini-3.7-flash", "gemini-3.6-flash", "gemini-3.5-flash")


@dataclass(frozen=True)
class EvalSettings:
    """Every setting of `eval`, `fix` and `compare`."""

    model: str = "google:gemini-3.5-flash-lite"
    generator: str = "google:gemini-3.8-flash"
    generator_fallbacks: tuple[str, ...] | None = None
    """None means older Gemini models for a Gemini generator, and no fallback for any other."""
    model_options: dict[str, Any] = field(default_factory=dict)
    """For the model under test only."""
    language: str = "English"
    queries_per_tool: int = field(default=10, metadata={"minimum": 1})
    contrast_pairs: int = field(default=8, metadata={"minimum": 0})
    queries_per_contrast: int = field(default=6, metadata={"minimum": 0})
    concurrency: int = field(default=8, metadata={"minimum": 1})
    requests_per_minute: int | None = field(default=None, metadata={"minimum": 1})
    """The limit for each model. None means 120, or no limit for a server on this computer."""
    max_tools: int | None = field(default=None, metadata={"minimum": 1})
    """The most tools that one request may hold. None means the provider's limit."""
    system_prompt: str = "You are an assistant with tools. Call one whenever it helps with what the user asks."
    state_dir: str = ".toollint"
    overrides_file: str | None = None
    prices: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """By model: dollars for a million input tokens, and for a million output tokens."""

    @property
    def generators(self) -> tuple[str, ...]:
        """The generator and its fallbacks, in the order they are tried."""
        fallbacks = self.generator_fallbacks
        if fallbacks is None:
            provider = self.generator.partition(":")[0]
            fallbacks = tuple(f"{provider}:{name}" for name in _GEMINI_FALLBACKS if provider.startswith("google"))
        return tuple(dict.fromkeys((self.generator, *fallbacks)))


def load_eval_settings(root: Path, *, model: str | None = None, generator: str | None = None) -> EvalSettings:
    """Return the settings of a folder, with any model named on the command line in place of its own."""
    ours = table(read_pyproject(root), "tool", "toollint")
    if "eval" in ours:
        settings = _structured(ours["eval"], shown_path(root / "pyproject.toml"), "tool.toollint.eval")
    elif (root / PEER_FILE).exists():
        settings = _structured(_peer_table(root / PEER_FILE), shown_path(root / PEER_FILE), "tooltangle")
    else:
        settings = EvalSettings()
    return replace(settings, model=model or settings.model, generator=generator or settings.generator)


def _peer_table(path: Path) -> dict[str, Any]:
    return {key.replace("_", "-"): value for key, value in read_toml(path).items()}


def _structured(written: object, file: str, key: str) -> EvalSettings:
    from toollint.core.tables import structure_table

    settings = structure_table(written, EvalSettings, file=file, key=key)
    for model, price in settings.prices.items():
        if len(price) != 2 or not all(0 <= dollars < float("inf") for dollars in price):
            raise InputError(
                f'{file}: {key}.prices["{model}"] must be dollars for a million input and output tokens: [0.1, 0.4].'
            )
    return settings

import pytest

from toollint.confusion.settings import load_eval_settings
from toollint.core.config import Settings, load_settings
from toollint.core.errors import InputError

PEER = """\ufeffmodel = "google_genai:gemini-3.5-flash-lite"\r
requests_per_minute = 30\r
generator_fallbacks = []\r
[model_options]\r
thinking_budget = 0\r
[prices]\r
"openai:mine" = [1, 2.5]\r
"""


def test_tooltangle_settings_carry_over(tmp_path):
    (tmp_path / "tooltangle.toml").write_bytes(PEER.encode())
    settings = load_eval_settings(tmp_path, generator="google:x")
    assert settings.model == "google_genai:gemini-3.5-flash-lite"
    assert (settings.requests_per_minute, settings.generators) == (30, ("google:x",))
    assert (settings.model_options, settings.prices) == ({"thinking_budget": 0}, {"openai:mine": (1, 2.5)})


def test_our_table_wins_and_a_build_ignores_it(tmp_path):
    (tmp_path / "tooltangle.toml").write_bytes(PEER.encode())
    (tmp_path / "pyproject.toml").write_text('[tool.toollint.eval]\ngenerator = "openai:x"')
    settings = load_eval_settings(tmp_path)
    assert (settings.generators, settings.requests_per_minute) == (("openai:x",), None)
    assert load_settings(tmp_path) == Settings()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("concurrency = 0", "must be 1 or more"),
        ("requests-per-minute = 0", "must be 1 or more"),
        ('modle = "x"', "Did you mean 'model'"),
        ("prices = {a = [1]}", "input and output tokens"),
        ("prices = {a = [1, nan]}", "input and output tokens"),
        ("model-options = 1", "must be a table"),
    ],
)
def test_mistakes_are_named(tmp_path, line, message):
    (tmp_path / "pyproject.toml").write_text(f"[tool.toollint.eval]\n{line}")
    with pytest.raises(InputError, match=message):
        load_eval_settings(tmp_path)

import json

import pytest

from toollint.core.config import ScanSettings, Settings, load_settings, scan_settings_from_json, scan_settings_to_json
from toollint.core.errors import InputError

TABLE = (
    '# Réglages\n[tool.toollint]\ninclude = ["a/"]\nframeworks = []\nthreshold = 1\nframework-versions.mcp = "1.2"\n'
)


def load(tmp_path, text):
    (tmp_path / "pyproject.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_settings(tmp_path)


def test_defaults(tmp_path):
    assert load_settings(tmp_path) == load(tmp_path, "[project]\n") == load(tmp_path, "[tool.toollint]\n") == Settings()


@pytest.mark.parametrize("text", [TABLE, f"\ufeff{TABLE}", TABLE.replace("\n", "\r\n")])
def test_values_however_the_file_was_saved(tmp_path, text):
    assert load(tmp_path, text) == Settings(
        include=("a/",), frameworks=(), threshold=1, framework_versions={"mcp": "1.2"}
    )


def test_every_mistake_is_reported_at_once(tmp_path):
    mistakes = {
        "treshold = 1": "tool.toollint.treshold is not a setting. Did you mean 'threshold'?",
        "hidden_parameters = []": "Did you mean 'hidden-parameters'?",
        "zzz = 1": "tool.toollint.zzz is not a setting. The settings are ",
        'include = "src"': 'tool.toollint.include must be an array in square brackets, not "src".',
        'exclude = ["a", 3]': "tool.toollint.exclude[1] must be a string in quotes, not 3.",
        "framework-versions.mcp = 1.2": 'tool.toollint.framework-versions["mcp"] must be a string',
        "decorators = []": "tool.toollint.decorators must be a table",
        "frameworks = false": "tool.toollint.frameworks must be an array",
        "package = 2020-01-01": "tool.toollint.package must be a string",
        "threshold = 85": "tool.toollint.threshold must be a number from 0 to 1, not 85.",
    }
    with pytest.raises(InputError) as caught:
        load(tmp_path, "\n".join(["[tool.toollint]", *mistakes]))
    assert len(str(caught.value).splitlines()) == len(mistakes)
    assert [message for message in mistakes.values() if message not in str(caught.value)] == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[tool]\ntoollint = true", "tool.toollint must be a table"),
        ("[[tool.toollint]]", "tool.toollint must be a table"),
        ("[tool.toollint]\nthreshold = true", "must be a number"),
        ("[tool.toollint]\nthreshold = nan", "must be a number"),
        ("\n[tool.toollint", "not valid TOML"),
        (b"\n# caf\xe9\n", "pyproject.toml:2: not UTF-8"),
        pytest.param("a = " + "[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, text)


def test_scan_settings_round_trip_without_the_others():
    values = {"frameworks": (), "hidden_parameters": ("ctx",), "decorators": {"b": "mcp", "a": "mcp"}}
    text = json.dumps(scan_settings_to_json(Settings(threshold=0.5, **values)))
    assert text == '{"frameworks": [], "hidden-parameters": ["ctx"], "decorators": {"a": "mcp", "b": "mcp"}}'
    assert scan_settings_from_json(json.loads(text)) == ScanSettings(**values)

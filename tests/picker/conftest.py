import pytest


@pytest.fixture(autouse=True)
def users_cache(tmp_path, monkeypatch):
    """Keep stored vectors out of the real cache folder. A downloaded model stays where it is."""
    monkeypatch.setattr("toollint.picker.store._users_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache"

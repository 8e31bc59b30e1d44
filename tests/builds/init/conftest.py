import json

import pytest


@pytest.fixture
def installed_from(tmp_path_factory, monkeypatch):
    """Shadow our installation with one that has the given PEP 610 record."""

    def install(record):
        site = tmp_path_factory.mktemp("site")
        info = site / "toollint_build-0.2.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text("Name: toollint-build\nVersion: 0.2.0\nRequires-Python: >=3.11\n")
        if record is not None:
            (info / "direct_url.json").write_text(json.dumps(record))
        monkeypatch.syspath_prepend(site)

    return install


@pytest.fixture(autouse=True)
def public_wheel(installed_from):
    url = "https://example.org/toollint_build-0.2.0-py3-none-any.whl"
    installed_from({"url": url, "archive_info": {}})
    return f"toollint-build @ {url}"

import json
import shutil
import sys
from collections.abc import Sequence

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.hooks.projects import write
from toollint import runtime
from toollint.runtime import ToolSpec, load
from toollint.runtime.contract import stored

SPECS = [ToolSpec("find", "Find it.", toolset="a"), ToolSpec("ping", toolset="a"), ToolSpec("ping", toolset="b")]
TEXT = stored.dumps(stored.new_document([spec.to_mcp() for spec in SPECS], {}))
MUST_NOT_RUN = "raise SystemExit('imported')"


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(files, *, zipped=False):
        site = write(tmp_path / "site", files)
        monkeypatch.syspath_prepend(shutil.make_archive(str(site), "zip", site) if zipped else site)

    yield install
    for name in [name for name in sys.modules if name.startswith("acme")]:
        del sys.modules[name]


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("acme", {"acme/__init__.py": MUST_NOT_RUN, "acme/tools.json": TEXT}),
        ("acme", {"acme.py": MUST_NOT_RUN, "acme.tools.json": TEXT}),
        ("acme", {"acme/server.py": MUST_NOT_RUN, "acme/tools.json": TEXT}),
        ("acme.x", {"acme/x/__init__.py": MUST_NOT_RUN, "acme/x/tools.json": TEXT}),
        ("acme.x", {"acme/__init__.py": MUST_NOT_RUN, "acme/x/__init__.py": MUST_NOT_RUN, "acme/x/tools.json": TEXT}),
        ("acme.x.y", {"acme/__init__.py": MUST_NOT_RUN, "acme/x/y/m.py": "", "acme/x/y/tools.json": TEXT}),
        ("acme.m", {"acme/__init__.py": MUST_NOT_RUN, "acme/m.py": MUST_NOT_RUN, "acme/m.tools.json": TEXT}),
        ("acme", {"acme/__init__.py": "", "acme/x/m.py": "", "acme/x/tools.json": TEXT, "acme/data/tools.json": "[]"}),
    ],
    ids=["package", "module", "no __init__", "namespace", "dotted", "inner namespace", "inner module", "wrapper"],
)
def test_load_reads_every_layout_without_importing_it(install, name, files, zipped):
    install(files, zipped=zipped)
    assert list(load(name).tools) == SPECS


def test_load_follows_a_package_that_extends_its_path(install, tmp_path, monkeypatch):
    extends = {"acme/__init__.py": "__path__ = __import__('pkgutil').extend_path(__path__, __name__)"}
    install({**extends, "acme/x/__init__.py": MUST_NOT_RUN, "acme/x/tools.json": TEXT})
    monkeypatch.syspath_prepend(write(tmp_path / "earlier", extends))
    assert list(load("acme.x")) == SPECS


@pytest.mark.parametrize("zipped", [False, True])
def test_discover_lists_contracts_and_nothing_else(install, zipped):
    files = {
        "acme/__init__.py": MUST_NOT_RUN,
        "acme/x/tools.json": TEXT,
        "acme_lone.tools.json": TEXT,
        "acme_damaged/tools.json": TEXT[:120],
        "acme_data/tools.json": '["hammer"]',
        "acme-1.dist-info/METADATA": "Name: acme",
        "acme-1.dist-info/extra_metadata/toollint/acme_editable/tools.json": TEXT,
    }
    record = "".join(f"{path},,\n" for path in [*files, "acme_deleted/tools.json"])
    install({**files, "acme-1.dist-info/RECORD": record}, zipped=zipped)
    found = [name for name in runtime.discover() if name.startswith("acme")]
    assert found == ["acme.x", "acme_damaged", "acme_editable", "acme_lone"]


def test_look_ups(install):
    install({"acme/__init__.py": "", "acme/tools.json": TEXT})
    contract = load("acme")
    assert isinstance(contract.tools, Sequence)
    assert contract.tools() == list(contract.tools) == list(contract) == SPECS
    assert contract.tools == SPECS
    assert (contract["find"], contract.digest) == (SPECS[0], json.loads(TEXT)["digest"])
    assert ("ping" in contract, "pong" in contract, len(contract)) == (True, False, 3)
    assert load("acme", toolset="b")["ping"] == SPECS[2]
    with pytest.raises(runtime.AmbiguousTool, match="toolset="):
        contract["ping"]
    with pytest.raises(KeyError, match=r"^'acme' has no tool named 'fnd'. Did you mean 'find'\?$"):
        contract["fnd"]
    with pytest.raises(runtime.UnknownToolset, match="'a', 'b'"):
        load("acme", toolset="c")


@pytest.mark.parametrize(
    "data", ["\ufeff" + TEXT, TEXT.replace("\n", "\r\n"), json.dumps({**json.loads(TEXT), "later": 1})]
)
def test_layout_and_unknown_keys_do_not_matter(install, data):
    install({"acme/__init__.py": "", "acme/tools.json": data})
    assert list(load("acme")) == SPECS


@pytest.mark.parametrize(
    ("data", "error", "phrase"),
    [
        (TEXT.replace("Find it", "Lose it"), runtime.ContractDamaged, "digest"),
        (TEXT[:90], runtime.ContractDamaged, "not valid JSON"),
        (b"\xff\xff\xff", runtime.ContractDamaged, "not valid JSON"),
        (stored.dumps(stored.new_document([{"name": 1}], {})), runtime.ContractDamaged, "list of tools"),
        ('{"format": 2}', runtime.ContractTooNew, "Upgrade"),
        ('["hammer"]', runtime.ContractNotFound, "not a toollint contract"),
    ],
)
def test_a_bad_file_raises_its_own_error(install, data, error, phrase):
    install({"acme/__init__.py": "", "acme/tools.json": data})
    with pytest.raises(error, match=phrase):
        load("acme")


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("acme_absent", "No package named"),
        ("acme_absent.x", "Is it installed"),
        ("acme-shop", "not an import name"),
        ("json", "toollint init"),
        ("acme", "Load one of: acme.x, acme.y"),
        ("acme.x.m", "Load its package, 'acme.x'"),
    ],
)
def test_a_missing_contract_says_what_to_do(install, name, phrase):
    install({"acme/x/m.py": "", "acme/x/tools.json": TEXT, "acme/y/m.py": "", "acme/y/tools.json": TEXT})
    with pytest.raises(runtime.ContractNotFound, match=phrase):
        load(name)


VALUES = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.text(), VALUES)
def test_a_contract_round_trips(description, default):
    spec = ToolSpec("x", description + "\ud800", {"type": "object", "default": default})
    document = stored.new_document([spec.to_mcp()], {})
    assert stored.loads(stored.dumps(document).encode(), "here") == document


OBJECTS = st.dictionaries(st.text(), VALUES, max_size=3)
ANY_SPEC = st.builds(
    ToolSpec,
    st.text(),
    st.none() | st.text(),
    OBJECTS,
    st.none() | OBJECTS,
    output_schema=st.none() | OBJECTS,
    meta=st.none() | st.fixed_dictionaries({"example.org/key": VALUES}),
    **dict.fromkeys(("title", "toolset", "file", "qualname"), st.none() | st.text()),
)


@settings(derandomize=True, max_examples=50, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(specs=st.lists(ANY_SPEC, max_size=3))
def test_loading_and_writing_again_gives_the_same_tools_and_bytes(install, specs):
    text = stored.dumps(stored.new_document([spec.to_mcp() for spec in specs], {}))
    install({"acme/__init__.py": "", "acme/tools.json": text.encode()})
    contract = load("acme")
    assert contract.tools == specs
    assert stored.dumps(stored.new_document([spec.to_mcp() for spec in contract], {})) == text


def test_the_digest_never_changes():
    # The SHA-256 of the text [{"name":"caf\u00e9","inputSchema":{}}]
    assert (
        stored.digest_of([{"name": "café", "inputSchema": {}}])
        == "sha256:14e79d7c4f5d132165cebf2b85f03a4cd2d5640c7ebbbfb3f8100b199a16a209"
    )

import pytest

from tests.runtime.adapters import nursery


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    return nursery.build(tmp_path_factory.mktemp("nursery"))


@pytest.fixture
def shop(site):
    with nursery.imported(site) as agents:
        yield agents

import shutil

import pytest

from tests.builds.capture.servers import capture, shop


@pytest.fixture(scope="session")
def captured_once(tmp_path_factory):
    root = shop(tmp_path_factory.mktemp("captured") / "shop")
    capture(root)
    return root


@pytest.fixture
def captured(captured_once, tmp_path):
    return shutil.copytree(captured_once, tmp_path / "shop")

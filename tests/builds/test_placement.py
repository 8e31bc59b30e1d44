import pytest

from tests.hooks.projects import write
from toollint.builds.placement import PlacementError, contract_path
from toollint.builds.shipment import Shipment, ShippedFile
from toollint.core.errors import InputError

SHARED = "__path__ = __import__('pkgutil').extend_path(__path__, __name__)"


def place(root, files, tools=(), package=None):
    write(root, files)
    return contract_path(Shipment(root, [ShippedFile(name, root / name) for name in files]), tools, package)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a/__init__.py": "", "a/m.py": "", "a/b/__init__.py": ""}, "a/tools.json"),
        ({"a/__init__.py": "__version__ = '1'", "a/b/__init__.py": ""}, "a/b/tools.json"),
        ({"a/__init__.py": SHARED, "a/b/c/m.py": ""}, "a/b/c/tools.json"),
        ({"a/__init__.py": "from .b import run", "a/b/__init__.py": ""}, "a/tools.json"),
        ({"a/__init__.py": "def run(): ...", "a/b/__init__.py": ""}, "a/tools.json"),
        ({"a/__init__.py": "", "a/b/__init__.py": "", "a/c/__init__.py": ""}, "a/tools.json"),
        ({"a/__init__.py": "", "a/my-scripts/x.py": "", "a-1.data/x.py": ""}, "a/tools.json"),
        ({"a.py": ""}, "a.tools.json"),
    ],
)
def test_the_contract_goes_in_the_first_package_that_is_more_than_a_wrapper(tmp_path, files, expected):
    assert place(tmp_path, files) == expected


@pytest.mark.parametrize("prefix", ["", "ns/"])
def test_among_several_packages_the_tools_or_the_setting_decide(tmp_path, prefix):
    files = {f"{prefix}a/x.py": "", f"{prefix}b/x.py": ""}
    name = prefix.replace("/", ".") + "a"
    assert place(tmp_path, files, [f"{prefix}b/x.py"]) == f"{prefix}b/tools.json"
    assert place(tmp_path, files, list(files), name) == f"{prefix}a/tools.json"
    assert place(tmp_path, files, list(files), f"{name}.x") == f"{prefix}a/x.tools.json"
    with pytest.raises(PlacementError, match=f'any of "{name}", '):
        place(tmp_path, files, list(files))
    with pytest.raises(InputError, match=f'no such package.*"{name}"'):
        place(tmp_path, files, list(files), "../a")

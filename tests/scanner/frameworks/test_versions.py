import pytest

from toollint.core.config import ScanSettings
from toollint.core.errors import InputError
from toollint.scanner.definition.record import Framework
from toollint.scanner.frameworks.versions import choose_version, version_key
from toollint.scanner.inputs import Requirements

KIT = Framework(
    name="kit",
    distributions=("agent-kit",),
    packages=("kit",),
    home="kit.core",
    versions=("1.2", "1.10", "2.0", "2.4.1", "3.1"),
    symbols={},
    version_hints={"kit.old": "<2", "kit.new": ">=3"},
)


@pytest.mark.parametrize(
    ("declared", "imported", "expected"),
    [
        ([], [], "3.1"),
        (["other<2", "not a requirement", "agent-kit @ https://kit.example/kit.zip"], [], "3.1"),
        (["Agent_Kit[cli]>=1,<3"], [], "2.4.1"),
        (["agent-kit==1.5.2"], ["kit.new"], "1.5.2"),
        (["agent-kit==2.*"], [], "2.4.1"),
        (["agent-kit~=1.4.2"], [], "1.4.2.1"),
        (["agent-kit>1.4,<1.8"], [], "1.7"),
        (["agent-kit>=1.12,<2"], [], "1.12.1"),
        (["agent-kit<1"], [], "0.0"),
        (["agent-kit>=4"], [], "4.0.1"),
        (["agent-kit>=1", "agent-kit<2; extra == 'old'"], [], "1.10"),
        (["agent-kit<2; os_name == 'nt'", "agent-kit==2.*; os_name != 'nt'"], [], "2.4.1"),
        (["agent-kit>=1"], ["kit.old.Server"], "1.10"),
        (["agent-kit>=1"], ["kit.older"], "3.1"),
        (["agent-kit>=1"], ["kit.old", "kit.new"], "3.1"),
    ],
)
def test_requirements_and_imports(declared, imported, expected):
    assert choose_version(KIT, ScanSettings(), Requirements(tuple(declared)), iter(imported)) == expected


@pytest.mark.parametrize(
    ("setting", "expected"),
    [({}, "1.7.0"), ({"kit": "2"}, "2.4.1"), ({"Agent_Kit": "2.2"}, "2.2"), ({"kit": "9"}, "9")],
)
def test_the_setting_comes_before_the_lock_file(setting, expected):
    requirements = Requirements(("agent-kit>=1",), {"agent-kit": "1.7.0"})
    assert choose_version(KIT, ScanSettings(framework_versions=setting), requirements, []) == expected


@pytest.mark.parametrize("value", ["", "latest", ">=2"])
def test_a_bad_setting_is_named(value):
    with pytest.raises(InputError, match=r"framework-versions\.kit"):
        choose_version(KIT, ScanSettings(framework_versions={"kit": value}), Requirements(), [])


def test_version_key():
    assert version_key("1.9") < version_key("1.10") < (2,) <= version_key("2.0.0rc1")

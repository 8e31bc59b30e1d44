import pytest

from tests.hooks.projects import write
from toollint.builds.init.origin import runtime_requirement
from toollint.builds.notes import dependency_notes
from toollint.scanner import Requirements, SourceFile


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("git+https://example.org/t.git@v1", "git+https://example.org/t.git@v1#subdirectory=toollint-runtime"),
        ("git+file:///t#subdirectory=a", "git+file://localhost/t#subdirectory=a/toollint-runtime"),
        ("https://example.org/t.tar.gz", "https://example.org/t.tar.gz#subdirectory=toollint-runtime"),
        ("https://example.org/toollint_build-0.2.0-py3-none-any.whl", None),
        (None, None),
    ],
)
def test_the_requirement_follows_that_of_the_build(url, expected):
    assert runtime_requirement(url) == (expected and f"toollint-runtime @ {expected}")


def test_a_local_requirement_names_only_what_exists(tmp_path):
    urls = [tmp_path.as_uri(), (tmp_path / "toollint_build-0.2.0-py3-none-any.whl").as_uri()]
    assert list(map(runtime_requirement, urls)) == [None, None]
    wheel = "toollint_runtime-0.2.0-py3-none-any.whl"
    write(tmp_path, {"toollint-runtime/pyproject.toml": "", wheel: ""})
    assert list(map(runtime_requirement, urls)) == [
        f"toollint-runtime @ {(tmp_path / name).as_uri()}" for name in ("toollint-runtime", wheel)
    ]


def test_the_note_gives_a_hatch_project_all_that_it_must_write(tmp_path):
    system = 'requires = ["toollint-build @ git+https://example.org/t.git"]\nbuild-backend = "hatchling.build"'
    write(tmp_path, {"pyproject.toml": f"[build-system]\n{system}"})
    (note,) = dependency_notes([SourceFile("a.py", "a.py", lambda: b"import toollint")], Requirements(()), tmp_path)
    assert '"toollint-runtime @ git+https://example.org/t.git#subdirectory=toollint-runtime"' in note
    assert "allow-direct-references = true" in note

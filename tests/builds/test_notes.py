import pytest

from tests.hooks.projects import make_project
from toollint.builds.notes import dependency_notes, hook_notes
from toollint.scanner import Requirements, SourceFile


@pytest.mark.parametrize(
    ("source", "declared", "missing"),
    [
        ("from toollint import tool", (), "toollint-build"),
        ("def f():\n    import toollint.runtime", ("toollint-runtime",), "toollint-build"),
        ("import toollint_runtime as t", ("toollint-build",), "toollint-runtime"),
        ("import toollint", ("Toollint_Build @ file:///x.whl",), None),
        ("import toollint_runtime", ("toollint-runtime>=0.2",), None),
        ("try:\n    import toollint\nexcept ImportError:\n    pass", (), None),
        ("if TYPE_CHECKING:\n    import toollint", (), None),
        ("'import toollint'\nfrom .toollint import x", (), None),
    ],
)
def test_an_import_without_its_dependency_is_noted(source, declared, missing):
    notes = dependency_notes([SourceFile("a.py", "src/a.py", source.encode)], Requirements(declared))
    assert [note.startswith("src/a.py:") and f"depend on {missing}," in note for note in notes] == [True] * bool(
        missing
    )


@pytest.mark.parametrize(
    ("backend", "line"),
    [
        ("hatchling", "[tool.hatch.build.hooks.toollint]"),
        ("setuptools", "[tool.toollint]"),
        ("setuptools", "toollint-build"),
    ],
)
def test_a_build_that_would_skip_the_checks_is_noted(tmp_path, backend, line):
    pyproject = make_project(tmp_path, backend) / "pyproject.toml"
    assert hook_notes(tmp_path) == []
    pyproject.write_text(pyproject.read_text().replace(line, ""))
    (note,) = hook_notes(tmp_path)
    assert line in note

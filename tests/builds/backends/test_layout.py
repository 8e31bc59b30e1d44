import pytest

from tests.hooks.projects import write
from toollint.builds.backends.prediction import predicted_shipment


@pytest.mark.parametrize(
    ("backend", "tables", "files", "expected"),
    [
        ("uv_build", "", ["src/my_shop/a.py", "src/other/b.py"], ["my_shop/a.py"]),
        (
            "uv_build",
            '[tool.uv.build-backend]\nmodule-name = "ns.x"\nmodule-root = ""\nwheel-exclude = ["dev.py"]',
            ["ns/x/a.py", "ns/x/dev.py", "ns/y/b.py"],
            ["ns/x/a.py"],
        ),
        ("flit_core.buildapi", '[tool.flit.module]\nname = "x"', ["x.py", "y.py"], ["x.py"]),
        (
            "poetry.core.masonry.api",
            '[tool.poetry]\npackages = [{include = "x", from = "lib"}, {include = "t", format = "sdist"}]',
            ["lib/x/a.py", "t/b.py"],
            ["x/a.py"],
        ),
        ("pdm.backend", "", ["x/__init__.py", "tests/__init__.py", ".venv/y/__init__.py"], ["x/__init__.py"]),
    ],
)
def test_other_backends_ship_what_their_settings_say(tmp_path, backend, tables, files, expected):
    pyproject = f'[build-system]\nbuild-backend = "{backend}"\n[project]\nname = "My-Shop"\n{tables}'
    write(tmp_path, {"pyproject.toml": pyproject, **dict.fromkeys(files, "")})
    with predicted_shipment(tmp_path) as (shipment, _):
        assert [module.path for module in shipment.modules] == expected

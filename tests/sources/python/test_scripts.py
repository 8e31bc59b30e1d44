import pytest

from toollint.sources.python.requirements import read_requirements
from toollint.sources.python.scripts import scripts_in

TARGETS = ("shop.cli:app.run", "shop.server:main")
ENTRY_POINTS = "[console_scripts]\r\nshop = shop.server : main [fast]\r\n# old = shop.old:main\n"
ENTRY_POINTS += "[pytest11]\nshop = shop.plugin:hook\n\n[gui_scripts]\nshop-gui=shop.cli:app.run\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '[project]\nscripts.a = "shop.server:main"\ngui-scripts.b = "shop.cli:app.run"'),
        (
            "pyproject.toml",
            '[tool.poetry.scripts]\na = "shop.server:main"\nb = {reference = "shop.cli:app.run", type = "console"}\n'
            'c = {reference = "bin/shop.sh", type = "file"}',
        ),
        ("setup.cfg", "[options.entry_points]\nconsole_scripts =\n  a = shop.server:main\n  b = shop.cli:app.run"),
        ("setup.py", "setup(entry_points={'console_scripts': ['a=shop.server:main', 'b = shop.cli:app.run']})"),
        ("setup.py", f"POINTS = {ENTRY_POINTS!r}\nsetup(entry_points=POINTS)"),
    ],
)
def test_every_way_of_declaring_scripts_gives_what_the_wheel_does(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    assert read_requirements(tmp_path).scripts == scripts_in(ENTRY_POINTS) == TARGETS

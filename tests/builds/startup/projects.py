"""Small projects for the start-up rules."""

import json
import re
import textwrap

from tests.hooks.projects import WEATHER, write
from toollint.builds.pipeline import validate_project
from toollint.lint.rules.reported_at_startup import MANUALS


def project(root, cli, *dependencies, files=None, tables=""):
    """Write a package with one tool, whose script is `main` in the module `shop.cli`."""
    pyproject = f"""
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
[project]
name = "shop"
version = "1"
scripts.shop = "shop.cli:main"
dependencies = {json.dumps(dependencies)}
{tables}
"""
    modules = {"__init__.py": "", "weather.py": WEATHER, "cli.py": cli, **(files or {})}
    sources = {f"src/shop/{name}": textwrap.dedent(text) for name, text in modules.items()}
    return write(root, {"pyproject.toml": pyproject, **sources})


def findings(root, *rules):
    return [each for each in validate_project(root).report.findings if each.check in (rules or MANUALS)]


def severities(root, *rules):
    return " ".join(each.severity.value for each in findings(root, *rules))


def advised(finding):
    return (re.findall(r'"(.*)"', finding.remedy) or [None])[0]

"""Projects on all six backends, and builds of their sdists where toollint cannot be imported."""

import ast

from tests.hooks.projects import BACKENDS, JSON_TOOL, OPT_IN, SHOP, build, call_hook, write
from toollint.builds.backends.wrapped import WRAPPED

ALL_BACKENDS = [*BACKENDS, *WRAPPED]
FILES = {**SHOP, "tools/ping.json": JSON_TOOL}
REQUIREMENT = "toollint-build @ file:///nowhere/toollint_build-1-py3-none-any.whl"
ABSENT = "sys.modules['toollint'] = None"


def project(root, backend, files=FILES, *, tables="", version='version = "1.0"', requires=(REQUIREMENT,)):
    pyproject = f"""\
[build-system]
requires = {[backend, *requires]}
build-backend = "{BACKENDS.get(backend, "toollint.backend")}"

[project]  # A comment.
name = "shop"
{version}
description = "A shop."
requires-python = ">=3.8"

{OPT_IN.get(backend, "[tool.toollint]")}
{tables}
"""
    return write(root, {"pyproject.toml": pyproject, **files})


def sdist_of(root, backend, **options):
    return build(root, BACKENDS.get(backend, "toollint.backend"), "sdist", **options)


def unpacked(root, backend):
    return sdist_of(root, backend).unpacked(root.parent / "unpacked")


def alone(folder, kind="wheel", **options):
    return build(folder, None, kind, before=ABSENT, **options)


def asks_for_toollint(folder, kind="wheel", **options):
    done = call_hook(folder, None, f"get_requires_for_build_{kind}()", folder / "none", ABSENT, **options)
    assert done.status == 0, done.output
    return REQUIREMENT in ast.literal_eval(done.output.splitlines()[-1])


def edit(root, name, old, new):
    text = (root / name).read_text(encoding="utf-8")
    assert old in text
    write(root, {name: text.replace(old, new)})

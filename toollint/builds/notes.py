"""Advice on how a project is set up. None of it changes a verdict."""

import ast
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from toollint.builds.backends.prediction import backend_of
from toollint.builds.backends.wrapped import WRAPPED, WRAPPER, is_wrapper
from toollint.builds.standalone.carried.seal import SEAL_NAME
from toollint.core.backports import ignoring_warnings
from toollint.core.pyproject import build_requires, read_pyproject, requirement_name, table
from toollint.scanner.inputs import Requirements, SourceFile

_PROVIDERS = {"toollint": {"toollint-build", "toollint"}, "toollint_runtime": {"toollint-runtime"}}


def dependency_notes(
    modules: Sequence[SourceFile], requirements: Requirements, root: Path | None = None, url: str | None = None
) -> list[str]:
    """Say where a package imports us without depending on us, so that it would fail once installed.

    `url` is that of toollint-build, if the project at `root` does not name it yet.
    """
    satisfied = set(map(requirement_name, requirements.declared))
    shipped = {module.path.partition("/")[0] for module in modules}
    wanted = {name for name, providers in _PROVIDERS.items() if not providers & satisfied} - shipped
    notes: dict[str, str] = {}
    for module in modules:
        if notes.keys() == wanted:
            break
        for name, line in _our_imports(module):
            if name in wanted and name not in notes:
                notes[name] = f"{module.shown}:{line} imports {name}, {_remedy(name, root, url)}"
    return list(notes.values())


def _remedy(module: str, root: Path | None, url: str | None) -> str:
    # Deferred, since few builds need importlib.metadata.
    from toollint.builds.init.origin import RUNTIME, build_url, runtime_requirement

    if requirement := runtime_requirement(url or build_url(root)):
        step = f'add "{requirement}" to the project\'s dependencies'
        if root and backend_of(root, read_pyproject(root)) == "hatchling":
            step += ", with allow-direct-references = true under [tool.hatch.metadata]"
    else:
        step = (
            f'depend on {RUNTIME}. It is not on PyPI: write "{RUNTIME} @ git+URL#subdirectory={RUNTIME}" with the '
            f"URL of the toollint-build repository, or put the wheel of its {RUNTIME} folder on your own index"
        )
    missing = "toollint-build" if module == "toollint" else RUNTIME
    switch = "import the much smaller toollint_runtime instead, and " if module == "toollint" else ""
    return (
        f"but the project does not depend on {missing}, so the installed package will fail on import. "
        f"To fix it, {switch}{step}."
    )


def _our_imports(module: SourceFile) -> Iterable[tuple[str, int]]:
    try:
        source = module.read()
        if b"toollint" not in source:
            return
        with ignoring_warnings():
            tree = ast.parse(source)
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return  # The scan reports these.
    pending: list[ast.AST] = list(reversed(tree.body))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Import):
            yield from ((alias.name.partition(".")[0], node.lineno) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0], node.lineno
        elif isinstance(node, ast.stmt) and not _is_guard(node):
            pending += reversed(list(ast.iter_child_nodes(node)))


def _is_guard(node: ast.stmt) -> bool:
    """Tell whether this statement guards its imports, so that the code runs without them."""
    if isinstance(node, ast.If):
        return ast.unparse(node.test).endswith("TYPE_CHECKING")
    return isinstance(node, ast.Try) and any(
        handler.type is None or re.search("ImportError|ModuleNotFoundError|Exception", ast.unparse(handler.type))
        for handler in node.handlers
    )


def hook_notes(root: Path) -> list[str]:
    """Say why a build of this project would skip the checks, which neither backend reports itself."""
    pyproject = read_pyproject(root)
    backend = backend_of(root, pyproject)
    if backend is None or (root / SEAL_NAME).is_file():  # An unpacked sdist has a backend of its own.
        return []
    if table(pyproject, "build-system").get("build-backend") in WRAPPED.values():
        return [f'A build will not run these checks: build-backend is not "{WRAPPER}". Run `toollint init`.']
    if backend not in ("hatchling", "setuptools") and not is_wrapper(pyproject):
        return [f"There is no hook for {backend}: its build checks nothing, and the files were chosen by the layout."]
    missing = []
    if "toollint-build" not in map(requirement_name, build_requires(pyproject)):
        missing.append("toollint-build in [build-system] requires")
    if backend == "setuptools" and "toollint" not in table(pyproject, "tool"):
        missing.append("a [tool.toollint] table")
    if backend == "hatchling" and not _has_hatch_hook(root):
        missing.append("a [tool.hatch.build.hooks.toollint] table")
    if not missing and backend == "hatchling" and not _has_hatch_hook(root, for_sdist=True):
        return [
            "The hook is on for wheels only, so the sdist is not checked and whoever installs it needs "
            "toollint-build. Run `toollint init`."
        ]
    if not missing:
        return []
    return [f"A build will not run these checks: pyproject.toml lacks {' and '.join(missing)}. Run `toollint init`."]


def _has_hatch_hook(root: Path, *, for_sdist: bool = False) -> bool:
    from hatchling.builders.sdist import SdistBuilder
    from hatchling.builders.wheel import WheelBuilder

    return "toollint" in (SdistBuilder if for_sdist else WheelBuilder)(str(root)).config.hook_config

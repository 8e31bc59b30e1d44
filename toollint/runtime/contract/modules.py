"""Find a module as `import` would, without running its parents."""

import importlib.util
import sys
from importlib.machinery import ModuleSpec, PathFinder


def find_spec(name: str) -> ModuleSpec | None:
    """Like `importlib.util.find_spec`, which imports every parent of a dotted name."""
    parent_name = name.rpartition(".")[0]
    if not parent_name or parent_name in sys.modules:
        return importlib.util.find_spec(name)
    parent = find_spec(parent_name)
    if parent is None or parent.submodule_search_locations is None:
        return None
    locations = list(parent.submodule_search_locations)
    for finder in sys.meta_path:
        # PathFinder looks for a namespace package's parent in sys.modules.
        spec = _find_in(name, locations) if finder is PathFinder else finder.find_spec(name, locations)
        if spec is not None:
            return spec
    return importlib.util.find_spec(name) if _extends_its_path(parent) else None


def _find_in(name: str, locations: list[str]) -> ModuleSpec | None:
    import pkgutil

    portions: list[str] = []
    for finder in filter(None, map(pkgutil.get_importer, locations)):
        if spec := finder.find_spec(name):
            if spec.loader is not None:
                return spec
            portions += spec.submodule_search_locations or []
    if not portions:
        return None
    namespace = ModuleSpec(name, None, is_package=True)
    namespace.submodule_search_locations = portions
    return namespace


def _extends_its_path(package: ModuleSpec) -> bool:
    """Tell an old-style namespace package, whose other portions are known only once it has run."""
    get_source = getattr(package.loader, "get_source", None)
    source = (get_source(package.name) if get_source else None) or ""
    return "__path__" in source or "declare_namespace" in source

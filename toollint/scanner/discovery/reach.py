"""Tell which code can run at all, from the imports and names that are written anywhere in the source."""

import ast
import re
from collections.abc import Sequence
from functools import cache, cached_property

from toollint.scanner.discovery.survey import Survey
from toollint.scanner.evaluator.modules import Modules
from toollint.scanner.evaluator.parsing import walk
from toollint.scanner.evaluator.values import Site

_COMPUTED_IMPORT = rb"import_module|__import__|pkgutil|runpy|importlib\.(util|machinery)|entry_points|sys\.path|exec\("
_COMPUTED_NAME = rb"getmembers|globals\(|vars\(|__dict__|eval\(|getattr\([^,\n]*,\s*(?!\s|[\"']\w+[\"']\s*[,)])"


class Reach:
    def __init__(self, modules: Modules, survey: Survey, scripts: Sequence[str]) -> None:
        self._modules, self._survey, self._scripts = modules, survey, scripts
        self.is_dead = cache(self._is_dead)

    @cached_property
    def from_scripts(self) -> set[str]:
        return self._modules.importable(each.partition(":")[0] for each in self._scripts)

    @cached_property
    def _live(self) -> set[str]:
        """The modules that a script or `python -m` may import."""
        entries = [name for name in self._modules.files if name.endswith("__main__")]
        live = self.from_scripts | self._modules.importable([*entries, *self._survey.mentioning(["__main__"])])
        return set(self._modules.files) if any(self._survey.matching(_COMPUTED_IMPORT, live)) else live

    @cached_property
    def _has_computed_names(self) -> bool:
        return any(self._survey.matching(_COMPUTED_NAME, self._live))

    def _is_dead(self, origin: Site) -> bool:
        """Tell whether it is certain that nothing imports this module, or that nothing names this function."""
        node = origin.node
        if origin.module.name not in self._live:
            return True
        if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) or node.decorator_list or node.col_offset:
            return False
        if node.name.startswith("__") or any(re.search(rf"\b{node.name}\b", each) for each in self._scripts):
            return False
        if self._has_computed_names:
            return False
        users = self._survey.mentioning([node.name], self._live & self._modules.files.keys())
        return not any(
            part is not node and node.name in (getattr(part, key, None) for key in ("id", "attr", "name", "value"))
            for user in users
            for part in walk(self._modules.tree(user))
        )

"""Whether a fault in some place is sure to break something that users run."""

from collections.abc import Collection, Iterator, Mapping
from enum import Enum
from functools import cache

from toollint.builds.startup.code import ShippedCode, lineage
from toollint.builds.startup.outline import CALLED, Guards

Runnable = tuple[str, str]
"""A module, and one of its functions or, for the module's own body, nothing."""


class Reach(Enum):
    SURE = "sure"
    POSSIBLE = "possible"
    HARMLESS = "harmless"
    """The code recovers from it, or it is in a test."""


class Starts:
    """What users run: the entry points, `python -m`, and the tools that the contract promises."""

    def __init__(self, code: ShippedCode, targets: Collection[str], tool_lines: Mapping[str, Collection[int]]) -> None:
        """`targets` are spelled `module:function`, and `tool_lines` has the tools' lines by module."""
        self._code, self._tool_lines = code, tool_lines
        self._targets = [[part.strip() for part in each.partition("[")[0].partition(":")] for each in targets]
        self._modules = {*tool_lines, *(module for module, _, _ in self._targets)}
        self._modules |= {f"{top}.__main__" for module in self._modules for top in lineage(module)} & set(code.files)
        self._causes = cache(lambda runnable: list(self._find_causes(runnable)))

    def reach(self, module: str, guards: Guards, error: str) -> Reach:
        if error in guards.caught:
            return Reach.HARMLESS
        runnable = module, guards.function
        if not guards.is_conditional and self._leads_back(runnable, error, surely=True):
            return Reach.SURE
        return Reach.POSSIBLE if self.may_run(module, guards, error) else Reach.HARMLESS

    def may_run(self, module: str, guards: Guards, error: str) -> bool:
        if error in guards.caught or _is_test(module):
            return False
        runnables = dict.fromkeys([(module, ""), (module, guards.function)])
        return all(self._leads_back(each, error, surely=False) for each in runnables)

    def _leads_back(self, runnable: Runnable, error: str, *, surely: bool) -> bool:
        """Follow imports and calls backwards to a start or, unless `surely`, to code that outsiders may run."""
        pending, seen = [runnable], {runnable}
        while pending:
            if self._is_start(current := pending.pop()):
                return True
            causes = self._causes(current)
            if not surely and all(cause == current for cause, _ in causes):
                return True
            for cause, guards in causes:
                if cause not in seen and error not in guards.caught and not (surely and guards.is_conditional):
                    seen.add(cause)
                    pending.append(cause)
        return False

    def _is_start(self, runnable: Runnable) -> bool:
        module, function = runnable
        if not function:
            return any(each == module or each.startswith(f"{module}.") for each in self._modules)
        lines = self._tool_lines.get(module, ())
        functions = self._code.outline(module).functions
        if any(each.name == function and line in each.lines for each in functions for line in lines):
            return True
        users = self._code.users_of(module)
        called = (
            self._code.resolve(name, self._code.outline(name).top, tuple(attribute.split(".")), users)
            for name, _, attribute in self._targets
            if attribute and name in users
        )
        return f"{module}.{function}" in map(".".join, called)

    def _find_causes(self, runnable: Runnable) -> Iterator[tuple[Runnable, Guards]]:
        (module, function), code = runnable, self._code
        if not function:
            for importer in sorted(code.importers[module]):
                for each in code.outline(importer).imports if not _is_test(importer) else ():
                    is_inside = f"{importer}.".startswith(f"{module}.")
                    if not is_inside and module in lineage(f"{each.module}.{each.name}"):
                        yield (importer, each.guards.function), each.guards
            return
        called = function.removesuffix(".__init__")
        word, wanted = called.rpartition(".")[2], (*module.split("."), *called.split("."))
        for caller in sorted(users := code.users_of(module)):
            for use in code.outline(caller).references if word in code.texts[caller] and not _is_test(caller) else ():
                if use.chain[-2:] == (word, CALLED):
                    path = code.resolve(caller, use.namespace, use.chain, users)
                    if tuple(step for step in path if step != CALLED) == wanted:
                        yield (caller, use.guards.function), use.guards


def _is_test(module: str) -> bool:
    return any(part in ("test", "tests", "conftest") or part.startswith("test_") for part in module.split("."))

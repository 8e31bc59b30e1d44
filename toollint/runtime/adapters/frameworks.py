"""Import the one adapter that was asked for."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ..errors import ContractError, suggestion
from .runners import Runner

_DISTRIBUTION = "toollint-runtime" if __name__.startswith("toollint_runtime.") else "toollint-build"
# For each name that `adapt` takes: the module that it imports, and what to install.
_FRAMEWORKS = {
    "langchain": ("langchain_core", "langchain-core"),
    "pydantic-ai": ("pydantic_ai", "pydantic-ai-slim"),
    "openai-agents": ("agents", "openai-agents"),
    "mcp": ("mcp", f"{_DISTRIBUTION}[mcp]"),
}


def adapt(framework: str, runner: Runner, package: str) -> Any:
    if framework not in _FRAMEWORKS:
        raise ValueError(
            f"There is no adapter named {framework!r}.{suggestion(framework, _FRAMEWORKS)} "
            f"The adapters are: {', '.join(_FRAMEWORKS)}. For a provider's own SDK, use export()."
        )
    module, requirement = _FRAMEWORKS[framework]
    try:
        adapter = import_module(f".{framework.replace('-', '_')}", __package__)
    except ImportError as error:
        cause = f"cannot use the installed {module} ({error})" if find_spec(module) else f"needs {module}"
        raise ContractError(f"The {framework} adapter {cause}: pip install --upgrade '{requirement}'") from error
    return adapter.adapt(runner, package) if framework == "mcp" else adapter.adapt(runner)

"""One module of tools for each framework, for the fuzzer to damage.

They are written from the frameworks' records, so every symbol is used, and a new framework needs no fixture.
"""

from tests.frameworks.generator import generated_tools
from tests.scanner.mcp_servers import TOOLS, TYPES
from toollint.scanner.definition import record
from toollint.scanner.frameworks import FRAMEWORKS

SHARED = '''
import dataclasses, enum
from typing import Annotated, Literal, Optional
from pydantic import BaseModel, Field
class Soil(enum.Enum):
    CLAY = "clay"
    SAND = "sand"
@dataclasses.dataclass
class Plot:
    row: int
    """Counted from the gate."""
    soil: Soil = Soil.CLAY
class Order(BaseModel):
    """What to sow."""
    seed: str = Field(description="Its name.", min_length=1)
    plots: list[Plot] = []
SCHEMA = {"type": "object", "properties": {"seed": {"type": "string", "description": "Its name."}}}
INPUTS = {"seed": {"type": "string", "description": "Its name."}}
'''
PARAMETERS = (
    'seed: Annotated[str, "Its name."], depth: Optional[int] = None',
    'seed: Order, depth: Literal["deep", "shallow"] = "deep"',
    'seed: list[Plot] | None, depth: float = Field(1.5, description="In centimetres.", gt=0)',
)
DOCSTRING = '''"""Sow a seed.

    Args:
        seed: What to sow.
        depth (int): How deep.

    Returns:
        A receipt.
    """'''
MODEL_OPTIONS = ("args_schema", "fn_schema")
SCHEMA_OPTIONS = ("inputSchema", "json_schema", "params_json_schema")


def fields(name):
    """Return every option that some framework reads. Each framework passes over those of the others."""
    return [
        *(f"{key}={name!r}" for key in ("name", "tool_name")),
        "description='Sow a seed.'",
        "inputs=INPUTS",
        *(f"{key}=Order" for key in MODEL_OPTIONS),
        *(f"{key}=SCHEMA" for key in SCHEMA_OPTIONS),
        f"tool_spec={specification(name)}",
    ]


def specification(name):
    return f"{{'name': {name!r}, 'description': 'Sow a seed.', 'inputSchema': SCHEMA}}"


def function(name, parameters, indent=""):
    return f"{indent}def {name}({parameters}) -> str:\n{indent}    {DOCSTRING}\n"


def uses(target, symbol, name):
    """Yield statements that use a symbol as its kind is used. `target` is the expression that names it."""
    if isinstance(symbol, record.FromFunction):
        yield f"@{target}\n" + function(f"{name}_bare", PARAMETERS[0])
        yield f"@{target}(name='{name}', description='Sow.')\n" + function(name, PARAMETERS[1])
        yield function(f"{name}_plain", PARAMETERS[2]) + f"{target}({name}_plain)"
    elif isinstance(symbol, record.FromFields):
        yield f"{target}({', '.join(fields(name))})"
    elif isinstance(symbol, record.FromClass):
        attributes = [each for each in fields(name) if each.partition("=")[0] in symbol.attributes]
        methods = [function(each, f"self, {PARAMETERS[0]}", "    ") for each in symbol.methods]
        yield f"class {name}({target}):\n    {'; '.join(attributes) or 'pass'}\n{''.join(methods)}"
    elif isinstance(symbol, record.FromMethodList):
        method = function(name, f"self, {PARAMETERS[0]}", "    ")
        yield f"class {name}({target}):\n    {symbol.attribute} = ['{name}']\n{method}"
    elif isinstance(symbol, record.ServerClass):
        yield function(f"{name}_held", PARAMETERS[0]) + f"{name} = {target}(name='{name}', tools=[{name}_held])"
        for key, method in symbol.methods.items():
            yield from uses(f"{name}.{key}", method, f"{name}_{key}")
    elif isinstance(symbol, record.ListHandler):
        yield f"@{target}()\nasync def {name}():\n    return [{specification(name)}]"
    elif isinstance(symbol, record.Wrap | record.Remove):
        yield f"{target}('{name}')"


def module_of(framework):
    package = framework.packages[0]
    statements = [f"import {package}", SHARED]
    for index, (key, found) in enumerate(framework.symbols.items()):
        for symbol in found if isinstance(found, tuple) else (found,):
            statements += uses(f"{package}.{key}", symbol, f"sow_{index}")
    if framework.constant:
        statements.append(f"{framework.constant.name} = {specification('sow')}")
    return "\n".join(statements) + "\n"


SOURCES = {framework.name: module_of(framework) for framework in FRAMEWORKS}
SOURCES["toollint"] += "from toollint import tool\n" + generated_tools(0, "@tool", count=10)
for name, module in (("mcp", "mcp.server.fastmcp"), ("fastmcp", "fastmcp")):
    SOURCES[f"{name}-types"] = f"from {module} import Context, FastMCP, Image\nserver = FastMCP('a')\n{TYPES}{TOOLS}"

"""The public API is a promise. A change here that is not an addition breaks users."""

import dataclasses
import inspect
import re
from importlib import import_module
from pathlib import Path

import click
import pytest

from toollint import picker
from toollint.cli import main
from toollint.confusion.settings import EvalSettings
from toollint.core.config import Settings

RUNTIME = """
AmbiguousTool < ContractError, LookupError
Contract
Contract.__contains__(name)
Contract.__getitem__(name)
Contract.__iter__()
Contract.__len__()
Contract.adapt(framework, *, run=None)
Contract.bind(*instances, **parameters)
Contract.call(name, arguments)
await Contract.acall(name, arguments)
Contract.reply(name, arguments)
await Contract.areply(name, arguments)
Contract.check(live_tools)
Contract.digest
Contract.export(target, *, strict=False, only=None)
Contract.from_file(path, *, toolset=None, profile=None)
Contract.from_tools(source)
Contract.profiles
Contract.resolve(name, *, instance=None)
Contract.tools
Contract.toolsets
Contract.validate(name, arguments)
ContractDamaged < ContractError
ContractError < Exception
ContractMismatch < ContractError
ContractMismatch.differences
ContractNotFound < ContractError
ContractStale < ContractError
ContractTooNew < ContractError
ExportRefused < ContractError
ExportWarning < UserWarning, Warning
InvalidArguments < ContractError, ValueError
InvalidArguments.faults
Reply(text, is_error=False)
Reply.is_error
Reply.text
Tool
Tool.description
Tool.name
Tool.run(*args, **kwargs)
ToolNotResolvable < ContractError
ToolSpec(name, description=None, input_schema=<factory>, annotations=None, *, title=None, output_schema=None,
    toolset=None, file=None, qualname=None, meta=None, keywords=(), conditional=False, profiles=(), varies=(),
    icons=None, execution=None, marked=False, prefix='')
ToolSpec.from_mcp(entry)
ToolSpec.own_name
ToolSpec.to_mcp()
UnknownProfile < ContractError, KeyError, LookupError
UnknownTool < ContractError, KeyError, LookupError
UnknownToolset < ContractError, KeyError, LookupError
discover()
load(package, *, toolset=None, profile=None)
tool(func=None, *, name=None, description=None, title=None, annotations=None, toolset=None)
"""
SOURCES = """
FunctionSchemaSource(tools, *, keywords=None)
FunctionSchemaSource.tools()
MCPSource(mcp_tools)
MCPSource.tools()
await MCPSource.from_client(client)
MergedSource(*sources, prefixes=None, toolsets=None)
MergedSource.tools()
OpenAPISource(spec, *, validate=False)
OpenAPISource.tools()
ToolSource
ToolSource.tools()
"""
# For each name: a function's parameters; an exception's bases; or a class's constructor, if public, and its members.
MODULES = {
    "toollint.runtime": RUNTIME,  # The same files ship as toollint_runtime.
    "toollint": RUNTIME
    + """
ParameterDef(name, type='Any', description=None, required=True, parameters=<factory>)
Report(tools, findings, skipped=<factory>)
Report.errors
Report.ok
Report.warnings
ToolDef(name, description=None, source_file=None, source_line=None, parameters=<factory>)
apply_overrides(tools, path=None, server=None)
scan(tools, threshold=0.85)
tools_from_json(path)
tools_to_json(tools)
""",
    "toollint.sources": SOURCES
    + """
ToolSpec(name, description=None, input_schema=<factory>, annotations=None, *, title=None, output_schema=None,
    toolset=None, file=None, qualname=None, meta=None, keywords=(), conditional=False, profiles=(), varies=(),
    icons=None, execution=None, marked=False, prefix='')
ToolSpec.from_mcp(entry)
ToolSpec.own_name
ToolSpec.to_mcp()
""",
    "toollint.picker": SOURCES
    + """
Match
Match.lexical
Match.score
Match.semantic
Match.tokens
Match.tool
Selection
Selection.export(target, *, strict=False)
OpenAIEmbeddings(*, model='text-embedding-3-small', api_key=None, base_url=None)
OpenAIEmbeddings.embed(texts)
Tool(*, id=None, name, description=None, parameters_schema=None, keywords=(), metadata=None, **fields)
Tool.id
Tool.metadata
Tool.parameters_schema
ToolPicker(source, *, embedder='auto', examples=None, always=(), search=False, skip_small_talk=False, cache=True)
ToolPicker.search
ToolPicker.original_name(name)
ToolPicker.rank(query, k=5, token_budget=None, *, history=None)
ToolPicker.select(query, k=5, token_budget=None, *, history=None)
ToolPicker.tools
""",
    "toollint.backend": """
build_editable(wheel_directory, config_settings=None, metadata_directory=None)
build_sdist(sdist_directory, config_settings=None)
build_wheel(wheel_directory, config_settings=None, metadata_directory=None)
get_requires_for_build_editable(config_settings=None)
get_requires_for_build_sdist(config_settings=None)
get_requires_for_build_wheel(config_settings=None)
prepare_metadata_for_build_editable(metadata_directory, config_settings=None)
prepare_metadata_for_build_wheel(metadata_directory, config_settings=None)
""",
}
ENGINE = """
Finding(check, severity, message, tools=<factory>, files=<factory>, *, places=<factory>, parameter=None, remedy=None)
Severity
Severity.ERROR
Severity.WARNING
run_all_checks(tools, threshold=0.85)
"""
MODULES |= {"toollint._engine": ENGINE, "toollint._engine._checks": ENGINE}
MADE_BY_US = ("Contract", "Match", "Selection", "Severity", "Tool", "ToolSource")

TARGETS = (
    "mcp|openai|anthropic|gemini|bedrock|azure-openai|openai-strict|azure-openai-strict|anthropic-strict"
    "|cursor|vscode|claude-code|gemini-cli"
)
LINTING = (
    f"--format=rich|json|sarif|github --quiet --target={TARGETS} --all --strict/--no-strict "
    "--baseline= --no-baseline --write-baseline"
)
MEASURING = (
    "SOURCES... -m/--model= -g/--generator= --queries= --pick= --overrides/--no-overrides -y/--yes"
    " --timeout= --run-config="
)
COMMANDS = {
    "": f"--src= {LINTING} --threshold= --timeout= --run-config= --version",
    "init": "[PROJECT] --url=",
    "validate": f"[PROJECTS...] --refresh {LINTING} --fix --diff",
    "capture": "[PROJECT] --python= --check",
    "check": f"[SOURCES...] --stdin {LINTING} --fix --diff --threshold= --timeout= --run-config="
    " -m/--model= -g/--generator= -y/--yes --overrides/--no-overrides",
    "export": "SOURCES... --to=contract|mcp|openai|openai-responses|anthropic|gemini|bedrock|openai-strict"
    "|openai-responses-strict|anthropic-strict|markdown|mcpb --into= --check --strict --toolset= --profile= --only="
    " --overrides --prefix-repeated --timeout= --run-config=",
    "verify": "WHEELS... --run --lowest --python=",
    "diff": "OLD NEW --exact --run --format=rich|markdown|json|sarif|github --timeout= --run-config=",
    "tools": f"SOURCES... {LINTING} --threshold= --timeout= --run-config=",
    "pick": "ARGUMENTS... --queries= -k/--k= --token-budget= --examples= --embedder= --format=rich|json"
    " --timeout= --run-config=",
    "eval": f"{MEASURING} --extend --format=rich|json",
    "fix": f"{MEASURING} --write --dry-run --pairs= --attempts= --top-up/--no-top-up --format=rich|json",
    "compare": f"{MEASURING} --format=rich|json",
    "serve": "PACKAGE --toolset= --http=",
    "explain": "[RULE]",
    "build": "[SOURCES...] --src= --quiet --timeout= --run-config=",
}
SETTINGS = {
    Settings: "include exclude frameworks framework-versions hidden-parameters decorators omit package targets "
    "tool-budget token-budget tool-token-budget severity strict baseline compatible-with threshold embedder "
    "allowed-overlaps capture",
    EvalSettings: "model generator generator-fallbacks model-options language queries-per-tool contrast-pairs "
    "queries-per-contrast concurrency requests-per-minute max-tools system-prompt state-dir overrides-file prices",
}


def parameters(function):
    bare = (each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values())
    return str(inspect.Signature([each for each in bare if each.name != "self"]))


def described(name, value):
    if not inspect.isclass(value):
        yield name + parameters(value)
        return
    if issubclass(value, Exception):
        bases = [base.__name__ for base in value.__mro__[1:-3] if not base.__name__.startswith("_")]
        yield f"{name} < {', '.join(bases) or 'Exception'}"
        yield from (f"{name}.{attribute}" for attribute in vars(value("")))
        return
    if value is picker.Tool:  # The rest is a ToolSpec's.
        yield name + parameters(value)
        yield from (f"{name}.{member}" for member in vars(value) if not member.startswith("_"))
        return
    yield name if name in MADE_BY_US else name + parameters(value)
    fields = [each.name for each in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
    yield from (f"{name}.{field}" for field in fields if name in MADE_BY_US)
    own = {each for base in value.__mro__ if base.__module__.startswith("toollint") for each in vars(base)}
    for member in own - {*fields}:
        if not member.startswith("_") or member in ("__contains__", "__getitem__", "__iter__", "__len__"):
            attribute = getattr(value, member)
            awaited = "await " if inspect.iscoroutinefunction(attribute) else ""
            yield f"{awaited}{name}.{member}{parameters(attribute) if callable(attribute) else ''}"


def spelled(parameter):
    if isinstance(parameter, click.Argument):
        name = parameter.name.upper() + ("..." if parameter.nargs == -1 else "")
        return name if parameter.required else f"[{name}]"
    value = "" if parameter.is_flag else "=" + "|".join(getattr(parameter.type, "choices", ()))
    return "/".join([*parameter.opts, *parameter.secondary_opts]) + value


@pytest.mark.parametrize("name", MODULES)
def test_a_modules_names_and_signatures(name):
    module = import_module(name)
    lines = {line for each in module.__all__ for line in described(each, getattr(module, each))}
    assert lines == set(filter(None, MODULES[name].replace("\n    ", " ").splitlines()))


def test_the_commands_and_their_options():
    context = click.Context(main)
    commands = {"": main} | {name: main.get_command(context, name) for name in main.list_commands(context)}
    assert {name: set(map(spelled, command.params)) for name, command in commands.items()} == {
        name: set(options.split()) for name, options in COMMANDS.items()
    }


@pytest.mark.parametrize("table", SETTINGS)
def test_the_settings_keys(table):
    assert {field.name.replace("_", "-") for field in dataclasses.fields(table)} == set(SETTINGS[table].split())


def test_the_manual_lists_the_public_modules_and_names():
    manual = "".join(page.read_text(encoding="utf-8") for page in (Path(__file__).parents[1] / "docs").glob("*.md"))
    listed = re.search(r"## The public API\n.*?\n(\|.*?)\n\n", manual, re.DOTALL)[1]
    modules = {name for row in listed.splitlines() for name in re.findall("`(.+?)`", row.split("|")[1])}
    assert modules == {name.replace("toollint.runtime", "toollint_runtime") for name in MODULES}
    names = {each for name in MODULES.keys() - {"toollint.backend"} for each in import_module(name).__all__}
    assert [name for name in names if not re.search(rf"`[\w.]*\b{name}\b", manual)] == []

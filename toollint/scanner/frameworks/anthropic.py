"""The tool helpers of Anthropic's SDK."""

from toollint.scanner.definition.dialect import Dialect
from toollint.scanner.definition.docstrings import Docstring
from toollint.scanner.definition.from_dialect import define_function
from toollint.scanner.definition.record import Definition, Framework, FromFunction, Names, ToolRequest
from toollint.scanner.definition.schema import UnprovedError
from toollint.scanner.evaluator.values import External

_CONTEXT_MANAGERS = (External("contextlib.contextmanager"), External("contextlib.asynccontextmanager"))


def _read_docstring(text: str) -> Docstring:
    import docstring_parser

    try:
        parsed = docstring_parser.parse(text)
    except docstring_parser.ParseError as error:
        raise ValueError(f"its docstring cannot be parsed ({error})") from error
    parts = (parsed.short_description, parsed.long_description) if parsed.short_description else ()
    entries = {each.arg_name: each.description for each in reversed(parsed.params) if each.description}
    return Docstring("\n\n".join(filter(None, parts)), entries)


_DIALECT = Dialect(
    framework="anthropic",
    parameter_remedy='Add `{name}: ...` under `Args:` in the docstring, or use `Field(description="...")`.',
    read_docstring=_read_docstring,
    sources=("field", "docstring"),
    args="raise",
    kwargs="open",
    refuses_positional_only=True,
    raises="",
    mode="call",
    is_closed=True,
    schema_option="input_schema",
)


def _define(request: ToolRequest) -> Definition:
    decorators = request.signature.function.decorators if request.signature else ()
    if any(each in decorators for each in _CONTEXT_MANAGERS):
        raise UnprovedError("it is a context manager, and the tool is whatever that yields", request.site)
    return define_function(request, _DIALECT)


FRAMEWORK = Framework(
    name="anthropic",
    distributions=("anthropic",),
    packages=("anthropic",),
    home="anthropic.lib.tools._beta_functions",
    versions=("2.25",),
    tool_options=Names("input_* defer_loading cache_control allowed_callers eager_input_streaming strict"),
    tool_inert=Names("call close to_dict"),
    symbols=dict.fromkeys(
        ("beta_tool", "beta_async_tool", "BetaFunctionTool", "BetaAsyncFunctionTool"),
        FromFunction(define=_define, positional=("function",), renames={"func": "function"}),
    ),
)

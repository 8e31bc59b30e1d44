"""Rules about how much is sent: the targets' limits, and the project's own budgets."""

from collections.abc import Iterator
from dataclasses import replace

from toollint.core.findings import Finding, Severity
from toollint.lint.context import Context, finding, instructions_of
from toollint.lint.targets.survey import (
    OfferedTools,
    SurveyedTool,
    chosen_targets,
    exceeded,
    limits_on,
    objection_finding,
    requests,
    subject,
    surveyed,
)
from toollint.runtime.export.sizes import REQUEST_MEASURES, SCHEMA_MEASURES, sizes
from toollint.runtime.export.tokens import estimate_tokens, estimate_tool_tokens

_REQUEST_REMEDIES = {
    "request_tools": "Split it into smaller toolsets, or merge tools that do nearly the same.",
    "request_optional": "Make some required, or offer fewer tools at once.",
    "request_unions": "Give some a single type, or offer fewer tools at once.",
}


def description_too_long(context: Context) -> Iterator[Finding]:
    """A description is longer than a target takes.

    Azure refuses a tool's description of over 1,024 characters, which is an error. OpenAI has done so in the past,
    which is a warning. So is text that a client cuts: Claude Code a tool's description at 2,048 characters (4,096 from
    version 2.1.296), and VS Code a parameter's at 1,024 for GPT-4 models.

    Bad:

    ```python
    from toollint import tool

    @tool(description="Water the front bed. " + "Check the soil first. " * 50)
    def water_bed() -> str: ...
    ```

    Good:

    ```python
    from toollint import tool

    @tool(description="Water the front bed. Check the soil first.")
    def water_bed() -> str: ...
    ```
    """
    targets = chosen_targets(context)
    on_tool, on_parameter = limits_on("description", targets), limits_on("parameter_description", targets)
    remedy = "Shorten it, with what matters most first. Text about one parameter belongs in that parameter's schema."
    for tool in surveyed(context):
        entry = tool.entry
        length = len(entry.spec.description or "")
        if objections := exceeded(on_tool, length):
            fault = f"The description of '{entry.spec.name}' is {length} characters long"
            yield objection_finding("description_too_long", fault, objections, [entry], remedy)
        for node in tool.nodes if on_parameter else ():
            text = node.schema.get("description")
            if isinstance(text, str) and (objections := exceeded(on_parameter, len(text))):
                fault = f"{subject(entry, node.parameter)} has a description of {len(text)} characters"
                advice = "Shorten it, with what matters most first."
                yield objection_finding("description_too_long", fault, objections, [entry], advice, node.parameter)


def instructions_too_long(context: Context) -> Iterator[Finding]:
    """A server's instructions are longer than a client passes on.

    Claude Code cuts them at 2,048 characters, so the model never sees the rest. It is a warning for `claude-code`.
    Instructions are read from the source, a capture or a running server; a contract does not hold them.

    With:

    ```toml
    [tool.toollint]
    targets = ["claude-code"]
    ```

    Bad:

    ```python
    from mcp.server.fastmcp import FastMCP

    server = FastMCP("garden", instructions="Look at the forecast before you sow. " * 200)
    server.add_tool(lambda: "dry", name="read_forecast")
    ```

    Good:

    ```python
    from mcp.server.fastmcp import FastMCP

    server = FastMCP("garden", instructions="Look at the forecast before you sow.")
    server.add_tool(lambda: "dry", name="read_forecast")
    ```
    """
    limits = limits_on("instructions", chosen_targets(context))
    for toolset, instructions in context.catalog.instructions.items():
        if objections := exceeded(limits, len(instructions.text)):
            fault = f"{instructions_of(toolset)} are {len(instructions.text):,} characters long"
            remedy = "Shorten them, with what matters most first. Text about one tool belongs in its description."
            found = objection_finding("instructions_too_long", fault, objections, [], remedy)
            yield replace(found, places=[instructions.place] if instructions.place else [])


def schema_too_large(context: Context) -> Iterator[Finding]:
    """An input schema has more properties, levels or enum values than a strict target takes.

    OpenAI's strict mode takes 5,000 properties, 10 levels of objects, 1,000 enum values, 120,000 characters of names
    and values, and 15,000 characters in one enum of over 250 values. Azure's takes 100 properties and 5 levels. It is
    an error for them.

    With:

    ```toml
    [tool.toollint]
    targets = ["azure-openai-strict"]
    ```

    Bad:

    ```json
    [{"name": "move_pot", "inputSchema": {"type": "object", "properties": {"to": {"properties": {"site": {"properties":
      {"shed": {"properties": {"rack": {"properties": {"shelf": {"properties":
        {"slot": {"type": "integer"}}}}}}}}}}}}}}]
    ```

    Good:

    ```json
    [{"name": "move_pot", "inputSchema": {"type": "object", "properties": {"slot_code": {"type": "string"}}}}]
    ```
    """
    targets = chosen_targets(context)
    limited = {measure: limits for measure in SCHEMA_MEASURES if (limits := limits_on(measure, targets))}
    for tool in surveyed(context) if limited else ():
        amounts = sizes(tool.nodes)
        for measure, limits in limited.items():
            if objections := exceeded(limits, amounts[measure]):
                fault = f"{subject(tool.entry, None)} has {amounts[measure]:,} {SCHEMA_MEASURES[measure]}"
                remedy = "Flatten or split the tool, and let the model look up long lists of values with another."
                yield objection_finding("schema_too_large", fault, objections, [tool.entry], remedy).about(measure)


def too_many_tools(context: Context) -> Iterator[Finding]:
    """More tools are offered at once than a target takes, or than the `tool-budget` setting allows.

    Tools are counted for each toolset, and across merged sources. OpenAI and VS Code take 128 and Gemini 512.
    `anthropic-strict` takes 20, with 24 optional and 16 union-typed parameters among them. Those are errors. Cursor's
    former limit of 40 and your own budget are warnings. Of several capture profiles, the largest counts.

    With:

    ```toml
    [tool.toollint]
    tool-budget = 2
    ```

    Bad:

    ```json
    [{"name": "open_vent"}, {"name": "close_vent"}, {"name": "half_open_vent"}]
    ```

    Good:

    ```json
    [{"name": "set_vent", "parameters": [{"name": "percent_open", "type": "int"}]}]
    ```
    """
    targets = chosen_targets(context)
    limited = {measure: limits for measure in REQUEST_MEASURES if (limits := limits_on(measure, targets))}
    budget = context.settings.tool_budget
    for request in requests(context):
        count = len(request.largest(lambda _: 1))
        first = [request.tools[0].entry]
        if 0 < budget < count:
            message = f"{request.label} has {count:,} tools, over the budget of {budget:,}."
            remedy = "Split it into smaller toolsets, or raise tool-budget in [tool.toollint]."
            yield finding("too_many_tools", Severity.WARNING, message, first, remedy=remedy).about(
                "tool-budget", first[0].spec.toolset or ""
            )
        for measure, limits in limited.items():
            amount = count if measure == "request_tools" else _total(request, measure)
            if objections := exceeded(limits, amount):
                fault = f"{request.label} has {amount:,} {REQUEST_MEASURES[measure]}, too many for one request"
                made = objection_finding("too_many_tools", fault, objections, first, _REQUEST_REMEDIES[measure])
                yield made.about(measure, first[0].spec.toolset or "")


def _total(request: OfferedTools, measure: str) -> int:
    return sum(amount for amount, _ in request.largest(lambda tool: sizes(tool.nodes)[measure]))


def token_budget(context: Context) -> Iterator[Finding]:
    """A tool, or the tools offered with it, take more of a model's context than the budget allows.

    Definitions are sent with every request. `tool-token-budget` applies to each tool, and `token-budget` to each
    toolset or merged list. The count is an estimate: four ASCII characters of compact JSON, or one other character,
    to a token. It is always a warning. Of several capture profiles, the largest counts.

    Bad:

    ```python
    from toollint import tool

    @tool(description="Reserve a seed lot. " + "Lots are kept in the cold store. " * 600)
    def pick_seed_lot() -> str: ...
    ```

    Good:

    ```python
    from toollint import tool

    @tool(description="Reserve a seed lot from the cold store.")
    def pick_seed_lot() -> str: ...
    ```
    """
    for_one, for_all = context.settings.tool_token_budget, context.settings.token_budget
    cost_of = {id(tool): estimate_tool_tokens(tool.entry.spec) for tool in surveyed(context)}
    for request in requests(context):
        for tool in request.tools:
            if 0 < for_one < (cost := cost_of[id(tool)]):
                yield _over_budget(f"Tool '{tool.entry.spec.name}'", cost, for_one, "tool-token-budget", cost, tool)
        costs = request.largest(lambda tool: cost_of[id(tool)])
        total = sum(cost for cost, _ in costs)
        if 0 < for_all < total and not (len(costs) == 1 and 0 < for_one < total):
            yield _over_budget(request.label, total, for_all, "token-budget", *max(costs, key=lambda pair: pair[0]))


def _over_budget(label: str, total: int, budget: int, setting: str, cost: int, largest: SurveyedTool) -> Finding:
    spec = largest.entry.spec
    parts: list[tuple[int, str, str | None]] = [(estimate_tokens(spec.description), "its description", None)]
    for node in largest.nodes:
        for keyword in ("enum", "description", "examples", "default", "pattern"):
            if keyword in node.schema and node.parameter:
                parts.append(
                    (estimate_tokens(node.schema[keyword]), f"the {keyword} on '{node.parameter}'", node.parameter)
                )
    size, part, parameter = max(parts, key=lambda each: each[0])
    if size * 2 <= cost:
        part, parameter = "its schema" if parts[0][0] * 2 <= cost else "its description", None
    cause = ", mostly" if cost == total else f". The largest tool is '{spec.name}', at {cost:,}, mostly"
    message = f"{label} takes an estimated {total:,} tokens, over the budget of {budget:,}{cause} from {part}."
    remedy = f"Shorten that part or offer fewer tools at once, or raise {setting} in [tool.toollint]."
    made = finding("token_budget", Severity.WARNING, message, [largest.entry], remedy=remedy, parameter=parameter)
    return made.about(setting, spec.toolset or "", *([spec.name] if setting == "tool-token-budget" else []))

"""`toollint explain`."""

import click

from toollint.cli import console
from toollint.core.errors import InputError
from toollint.lint import RULES
from toollint.lint.context import nearest_rule


@click.command("explain")
@click.argument("rule", required=False)
def command(rule: str | None) -> None:
    """Say what RULE finds and why, with a bad and a good example. With no RULE, list the rules."""
    if rule is None:
        width = max(map(len, RULES))
        console.show("\n".join(f"{name:<{width}}  {each.manual.splitlines()[0]}" for name, each in RULES.items()))
        return
    name = rule.strip("[]").lower().replace("-", "_")
    if name not in RULES:
        raise InputError(f"There is no rule named {rule!r}. {nearest_rule(name, RULES)}")
    console.show(f"# {name}\n\n{RULES[name].manual}")

"""Attributes of external objects that follow from the call that made them, such as `re.compile(x).pattern`."""

from dataclasses import replace
from functools import partial
from string import Template

from toollint.scanner.evaluator import operators, text
from toollint.scanner.evaluator.machine import Machine
from toollint.scanner.evaluator.signature import Signature, read_signature
from toollint.scanner.evaluator.values import (
    EMPTY,
    MISSING,
    Call,
    Keywords,
    Native,
    Site,
    Value,
    as_unknown,
    force,
    gap_in,
)


def attribute_of(machine: Machine, made: Call, name: str, site: Site) -> Value:
    """Return `made.name`, or `MISSING` if the call's arguments do not settle it."""
    first = made.args[0] if made.args else None
    if (made.name, name) in (("re.compile", "pattern"), ("string.Template", "template")) and isinstance(first, str):
        return first
    if made.name == "string.Template" and name in ("substitute", "safe_substitute") and isinstance(first, str):
        return Native(partial(_substitute, first))
    if made.name == "inspect.signature" and name in ("return_annotation", "empty") and not made.kwargs:
        return EMPTY if name == "empty" else _return_annotation(machine, first, site)
    is_hints = made.name.endswith(".ToolAnnotations")
    if is_hints and name == "model_copy":
        return Native(partial(_copy, machine, made))
    if (is_hints or made.name == "types.SimpleNamespace") and not made.args:
        return operators.look_up(made.kwargs, name, site)
    return MISSING


def _copy(machine: Machine, made: Call, args: list[Value], kwargs: Keywords, site: Site) -> Call:
    entries = operators.update(dict(made.kwargs), kwargs.get("update") or {}, site)
    return replace(made, kwargs=machine.branches.created(entries))


def _substitute(template: str, args: list[Value], kwargs: Keywords, site: Site) -> Value:
    values = operators.update(operators.update({}, args[0] if args else {}, site), kwargs, site)
    if doubt := gap_in(values):
        return as_unknown(doubt, site)
    parts, end = [], 0
    for found in Template.pattern.finditer(template):
        key, kept = found["named"] or found["braced"], "$" if found["escaped"] else found[0]
        parts += [template[end : found.start()], text.formatted(values[key], "s", "", site) if key in values else kept]
        end = found.end()
    return text.join("", [*parts, template[end:]], site)


def _return_annotation(machine: Machine, target: Value, site: Site) -> Value:
    signature = read_signature(machine, target, site)
    if not isinstance(signature, Signature) or signature.doubt:
        return MISSING
    annotations = machine.attribute(signature.function, "__annotations__", site)
    return force(annotations.get("return", EMPTY)) if isinstance(annotations, dict) else MISSING

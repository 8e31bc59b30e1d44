"""Find the tools that no call registers: subclasses of a tool class, and constants such as `TOOL_SPEC`."""

import ast
from collections.abc import Iterator

from toollint.scanner.definition.record import Framework, FromClass, FromMethodList
from toollint.scanner.evaluator import attributes, operators
from toollint.scanner.evaluator.calls import field_default
from toollint.scanner.evaluator.definitions import has_edited_fields
from toollint.scanner.evaluator.signature import Signature, read_signature
from toollint.scanner.evaluator.values import (
    MISSING,
    Class,
    External,
    Function,
    Instance,
    Keywords,
    Site,
    Unknown,
    Value,
    as_unknown,
    same,
)
from toollint.scanner.registration.drafts import Draft, schema_override
from toollint.scanner.registration.explorer import Explorer
from toollint.scanner.registration.host import ScanHost


def declared_tools(host: ScanHost, explorer: Explorer) -> Iterator[Draft]:
    for cls in list(host.classes):
        if found := host.registry.inherited(cls, FromClass):
            yield from _class_tool(host, explorer, cls, *found)
        elif listed := host.registry.inherited(cls, FromMethodList):
            yield from _method_tools(host, explorer, cls, *listed)
    for framework in host.registry.frameworks:
        for module in list(host.machine.modules.loaded.values()) if (way := framework.constant) else ():
            assert way
            if (site := module.assignments.get(way.name)) and way.name in module.scope.names:
                value = module.scope.names[way.name]
                if any(each is value for draft in host.registry.drafts for each in draft.options.values()):
                    continue  # A constructor was given this dict, and has already made the tool.
                entries = value.items() if isinstance(value, dict) else ()
                options = {way.renames.get(key, key): each for key, each in entries}
                yield Draft(framework, way, site, options, doubt=None if options else as_unknown(value, site))


def _is_abstract(cls: Class) -> bool:
    members = (cls.find(name) for base in cls.own_lineage for name in base.attrs)
    marker = External("abc.abstractmethod")
    return any(isinstance(each, Function) and marker in each.decorators for each in members)


def _attribute(host: ScanHost, instance: Value, name: str, site: Site) -> Value:
    if isinstance(instance, Instance) and name not in instance.attrs and instance.cls.find(name) is MISSING:
        return MISSING
    return field_default(host.machine, attributes.find(host.machine, instance, name, site), site)


def _assignment_to(name: str, cls: Class) -> Site | None:
    for base in cls.own_lineage:
        for node in ast.walk(base.node):
            if isinstance(node, ast.Attribute) and node.attr == name and isinstance(node.ctx, ast.Store):
                return Site(node, base.scope.module)
    return None


def _class_tool(
    host: ScanHost, explorer: Explorer, cls: Class, framework: Framework, way: FromClass
) -> Iterator[Draft]:
    method = next((name for name in way.methods if cls.find(name) is not MISSING), None)
    if _is_abstract(cls) or (way.methods and not method and (cls.subclasses or not way.named_after_class)):
        return
    instance = explorer.instance(cls)
    usual = {name: _attribute(host, instance, name, cls.site) for name in way.attributes}
    variants = [(instance, usual)]
    # Our own markers describe the class, whatever its instances hold.
    for other, given in list(host.tool_instances.get(cls, ())) if not framework.toolset else ():
        own = {name: other.attrs[name] for name in way.attributes if name in other.attrs}
        # What outside code may have done to an instance is passed over, as it is for the class.
        own = {name: given.get(name, usual[name]) if isinstance(each, Unknown) else each for name, each in own.items()}
        changed = {name: each for name, each in own.items() if not same(each, usual[name])}
        if changed and not any(isinstance(each, Unknown) and each.given for each in changed.values()):
            variants.append((other, usual | changed))
    for each, values in variants:
        yield from _instance_tool(host, cls, each, values, method, framework, way)


def _validator_of(names: tuple[str, ...], cls: Class) -> Unknown | None:
    """Return a doubt if one of the class's validators sets one of these fields, or names it in a string."""
    for each in (each for base in cls.own_lineage for each in base.attrs.values() if isinstance(each, Function)):
        for node in ast.walk(each.node) if each.is_validator else ():
            match node:
                case ast.Attribute(attr=name, ctx=ast.Store()) | ast.Constant(value=str(name)) if name in names:
                    return Unknown(Site(node, each.scope.module), "may be changed by a validator")
    return None


def _instance_tool(
    host: ScanHost,
    cls: Class,
    instance: Value,
    values: dict[str, Value],
    method: str | None,
    framework: Framework,
    way: FromClass,
) -> Iterator[Draft]:
    options: Keywords = {way.renames.get(name, name): value for name, value in values.items() if value is not MISSING}
    name = options.get("name")
    if not name and way.named_after_class and not cls.subclasses:
        name = options["name"] = cls.name
    is_per_instance = isinstance(name, Unknown) and (name.given or cls.find("name") is MISSING)
    if not name or is_per_instance or (cls.subclasses and not options.get("description")):
        return
    if not options.get("description") and (assignment := _assignment_to("description", cls)):
        options["description"] = Unknown(assignment, "is set by a method, at run time")
    if any(map(has_edited_fields, cls.own_lineage)):
        options["name"] = Unknown(cls.site, "may have its fields edited after it is defined")
    draft = Draft(framework, way, cls.site, options, instance, cls=cls, override=schema_override(cls, way))
    if method and options.get(way.replaces_method or "") is None:
        signature = read_signature(host.machine, host.machine.attribute(instance, method, cls.site), cls.site)
        draft.signature, draft.doubt = (signature, None) if isinstance(signature, Signature) else (None, signature)
    parts = host.registry.class_parts.get(cls)
    draft.doubt = draft.doubt or _validator_of(way.attributes, cls) or (parts.doubt if parts else None)
    yield draft


def _method_tools(
    host: ScanHost, explorer: Explorer, cls: Class, framework: Framework, way: FromMethodList
) -> Iterator[Draft]:
    instance = explorer.instance(cls)
    listed = _attribute(host, instance, way.attribute, cls.site)
    for item in operators.items(listed, cls.site) if listed is not MISSING and not _is_abstract(cls) else ():
        for each in item.options or (item,) if isinstance(item, Unknown) else (item,):
            # An item may be a pair, which names the sync and the async form of one tool.
            name = each[0] if isinstance(each, tuple | list) and each else each
            method = host.machine.attribute(instance, name, cls.site) if isinstance(name, str) else name
            signature = read_signature(host.machine, method, cls.site)
            known, doubt = (signature, None) if isinstance(signature, Signature) else (None, signature)
            override = schema_override(cls, way)
            yield Draft(framework, way, cls.site, {"name": name}, method, known, doubt=doubt, override=override)

"""Reading and setting attributes."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from toollint.scanner.evaluator import effects, methods, widening
from toollint.scanner.evaluator.calls import dispatches, initialise_fields
from toollint.scanner.evaluator.dataclass_fields import has_written_init
from toollint.scanner.evaluator.definitions import FIELD_TABLES
from toollint.scanner.evaluator.operators import special, unmodelled, update
from toollint.scanner.evaluator.plain_data import contents
from toollint.scanner.evaluator.uses import MUTATORS
from toollint.scanner.evaluator.values import (
    CLASS_HOOKS,
    MISSING,
    SCALARS,
    SEQUENCES,
    Bound,
    Call,
    Class,
    External,
    Function,
    Gap,
    Handle,
    Instance,
    Keywords,
    Lazy,
    Member,
    Module,
    Native,
    Part,
    Site,
    Subscript,
    Super,
    Undefined,
    Unknown,
    Value,
    as_unknown,
    either,
    force,
    gap_in,
    maybe,
    one_of,
    origin,
    same,
)

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

_SIGNATURE_PARTS = ("__code__", "__defaults__", "__kwdefaults__")
_CONVERTS = re.compile(r"\w+validator|str_(to|strip)_\w+|use_enum_values|constr|stringconstraints")


def find(machine: Machine, owner: Value, name: str, site: Site) -> Value:
    """Return `owner.name`, or `MISSING` if there is certainly no such attribute."""
    value = _find(machine, owner, name, site)
    return Unknown(value.site, value.reason, (*value.options, Unknown(site))) if isinstance(value, Gap) else value


def _find(machine: Machine, owner: Value, name: str, site: Site) -> Value:
    if type(owner) is External or (type(owner) is Unknown and not owner.options):  # The commonest go first.
        return _of_outside(machine, owner, name, site)
    if isinstance(owner, Module):
        value = owner.scope.names if name == "__dict__" else machine.modules.member(machine, owner, name, site)
        fallback = owner.scope.names.get("__getattr__") if isinstance(value, Undefined) else None
        return machine.call(force(fallback), [name], {}, site) if fallback else value
    if isinstance(owner, Handle):
        return Part(site, owner) if name == "__class__" else owner.attribute(name, site)
    if isinstance(owner, Part):
        return _of_part(machine, owner, name, site)
    if isinstance(owner, Function):
        return owner.attrs[name] if name in owner.attrs else _of_function(machine, owner, name, site)
    if isinstance(owner, Bound):
        return owner.attrs[name] if name in owner.attrs else _of_bound(machine, owner, name, site)
    if isinstance(owner, Instance):
        return _of_instance(machine, owner, name, site)
    if isinstance(owner, Class):
        return _of_class(machine, owner, name, site)
    if isinstance(owner, Member):
        return _of_member(machine, owner, name, site)
    if isinstance(owner, Super):
        return _of_super(machine, owner, name, site)
    if isinstance(owner, Subscript):
        return owner.args if name == "__args__" else find(machine, owner.base, name, site)
    if isinstance(owner, Lazy) or (
        isinstance(owner, (dict, *SCALARS, *SEQUENCES)) and not callable(getattr(owner, name, len))
    ):
        return Unknown(site)
    if isinstance(owner, (dict, *SCALARS, *SEQUENCES)):
        return methods.bound(machine, owner, name) if hasattr(owner, name) else MISSING
    if isinstance(owner, Unknown) and (options := [each for each in owner.options if each is not None]):
        # For `server or make_server()`, use the option that is a known server.
        options = [each for each in options if isinstance(getattr(each, "handle", each), Handle)] or options
        if all(isinstance(each, (Handle, Instance, Function, Class, Module)) for each in options):
            return either([machine.attribute(each, name, site) for each in options], site)
        if any(isinstance(each, (list, dict, set, Part)) for each in options):
            return one_of([machine.attribute(each, name, site) for each in owner.options], owner, site)
    if isinstance(owner, Call) and owner.name == "pydantic.create_model" and name == "model_rebuild":
        machine.branches.changing(owner.kwargs)[Gap(site, "may follow an edit of the model")] = None
    if isinstance(owner, Call) and owner.name == "re.compile" and name in ("sub", "split"):
        return Bound(External(f"re.{name}"), [owner])
    return _of_outside(machine, owner, name, site)


def _of_outside(machine: Machine, owner: Value, name: str, site: Site) -> Value:
    if (value := machine.host.outside_attribute(owner, name, site)) is not MISSING:
        return value
    return (
        machine.modules.member(machine, owner, name, site) if isinstance(owner, External) else as_unknown(owner, site)
    )


def _of_part(machine: Machine, part: Part, name: str, site: Site) -> Value:
    if name in MUTATORS or name == "model_rebuild":
        widening.spoil(machine, part, Unknown(site))
    if name in ("__name__", "__qualname__", "__module__"):
        return Unknown(site)
    if name == "copy":
        return Bound(External("builtins.dict"), [part])
    return Native(lambda *_: part) if name in ("get", "values", "items") else part


def _of_function(machine: Machine, function: Function, name: str, site: Site) -> Value:
    if name == "__dict__":
        return function.attrs
    if function.binding == "property" and name in ("setter", "deleter"):
        return Native(
            lambda args, *_: replace(function, attrs={**function.attrs, f"<{name}>": args[0] if args else None})
        )
    if name == "register" and dispatches(function):
        return Native(partial(_add_overload, machine, function))
    if name == "cache_clear":
        return methods.bound(machine, machine.caches.setdefault(function, {}), "clear")
    if name == "__globals__":
        return function.scope.module.scope.names
    if name == "__annotations__":
        wrapped = function.attrs.get("__wrapped__")
        return find(machine, wrapped, name, site) if wrapped else function.annotations
    if name == "__kwdefaults__":  # The caller may edit this dict.
        store(machine, function, name, Unknown(site), site)
    return Unknown(site) if name in _SIGNATURE_PARTS else MISSING


def _add_overload(machine: Machine, function: Function, args: list[Value], kwargs: Keywords, site: Site) -> Value:
    given = [*args, *kwargs.values()]
    if not given or not isinstance(given[-1], (Function, Bound, Unknown)):
        return Native(partial(_add_overload, machine, function))
    machine.overloads.setdefault(function.node, []).append(given[-1])
    return given[-1]


def _of_bound(machine: Machine, bound: Bound, name: str, site: Site) -> Value:
    if bound.is_partial:
        return {"func": bound.function, "args": tuple(bound.args), "keywords": bound.kwargs}.get(name, MISSING)
    if bound.args and name in ("__self__", "__func__"):
        return bound.args[0] if name == "__self__" else bound.function
    return find(machine, bound.function, name, site)


def _bound(machine: Machine, value: Value, receiver: Value, site: Site) -> Value:
    value = force(value)
    if isinstance(value, Instance) and value.cls.defines("__get__"):
        return special(
            value, "__get__", [receiver, receiver.cls] if isinstance(receiver, Instance) else [None, receiver], site
        )
    if not isinstance(value, Function) or value.binding == "staticmethod":
        return value
    if value.binding == "classmethod" or value.qualname.endswith(CLASS_HOOKS):
        return Bound(value, [receiver.cls if isinstance(receiver, (Instance, Member)) else receiver])
    if isinstance(receiver, Class):
        return value
    return Bound(value, [receiver]) if value.binding == "method" else machine.call(value, [receiver], {}, site)


def _of_instance(machine: Machine, instance: Instance, name: str, site: Site) -> Value:
    if name in instance.attrs:
        is_doubtful = _is_extra_keyword(instance.cls, name) or may_be_converted(instance, name)
        return Unknown(site, "may be changed by validation") if is_doubtful else instance.attrs[name]
    if name in ("__class__", "__dict__"):
        return instance.cls if name == "__class__" else instance.attrs
    if (declared := instance.cls.find(name)) is MISSING:
        return _inherited(machine, instance, instance.cls, name, site)
    value = _bound(machine, declared, instance, site)
    if isinstance(declared, Function) and declared.binding == "cached_property":
        store(machine, instance, name, value, site)
    return value


def _is_extra_keyword(cls: Class, name: str) -> bool:
    """Tell whether a model does not declare this name, so that Pydantic may drop its value or take it as an alias."""
    is_declared = any(name in base.annotations or name in base.attrs for base in cls.own_lineage)
    return cls.is_model and name[0] != "_" and not is_declared


def may_be_converted(instance: Instance, name: str, *, by_type: bool = True) -> bool:
    """Tell whether Pydantic may have made something else of the value that a model's field was given."""
    cls, value = instance.cls, instance.attrs[name]
    kind = next((base.field_types[name] for base in cls.own_lineage if name in base.field_types), None)
    if kind is None or not cls.is_model or name[0] == "_":
        return False
    methods = (each for base in cls.own_lineage for each in base.attrs.values() if isinstance(each, Function))
    hooks = (each for method in methods for each in method.decorators if "validator" in getattr(each, "name", ""))
    checked = {field for each in hooks for field in getattr(each, "args", None) or "*" if isinstance(field, str)}
    parts = contents(force(kind), default := cls.find(name), cls.find("model_config"), cls.keywords)
    texts = (each if isinstance(each, str) else getattr(each, "name", "") for each in parts)
    words = {each.rpartition(".")[2].lower() for each in texts if each}
    is_default = "validate_default" not in words and any(same(value, each) for each in contents(default))
    if "*" in checked or (not is_default and (name in checked or any(map(_CONVERTS.fullmatch, words)))):
        return True
    given = [value, *value] if isinstance(value, (list, tuple)) and len(words) > 1 else [value]
    kinds = {type(each).__name__ for each in given if isinstance(each, (str, int, float, dict, *SEQUENCES))}
    is_kept = is_default or kinds <= words or words & {"any", "literal"}
    return by_type and (not is_kept or not words.isdisjoint(("alias", "validation_alias", "alias_generator")))


def _of_class(machine: Machine, cls: Class, name: str, site: Site) -> Value:
    names: Keywords = {"__name__": cls.name, "__qualname__": cls.qualname, "__module__": cls.scope.module.name}
    if name == "__doc__" and cls.attrs.get(name) is None and (cls.decorators or not (cls.is_closed or cls.is_model)):
        return Unknown(site, "may be written by a decorator or a base class")
    if (value := cls.attrs.get(name, names[name]) if name in names else cls.find(name)) is not MISSING:
        return _bound(machine, value, cls, site)
    if name == "__subclasses__":
        heirs = [each for each in cls.subclasses if cls in map(origin, each.bases)]
        known = [maybe(each, each.condition, site) if each.condition else each for each in heirs]
        return Native(lambda *_: [*known, *cls.unseen_subclasses[:1]])
    if name.startswith("model_validate"):
        effects.run_validators(cls, site, "model_post_init")
    if name in FIELD_TABLES or (name == "model_config" and cls.is_model):
        entry = Call("pydantic.fields.FieldInfo", [Unknown(site)], {}, site)
        table: Keywords = {Gap(site): entry, **dict.fromkeys(cls.annotations, Gap(site, options=(entry,)))}
        cls.lent.append((table, contents(table)))
        return table
    if name == "model_rebuild" and cls.lent:  # An edit deep inside a field would take effect here.
        cls.as_defined = []
    if name == "model_rebuild":
        return Native(partial(_rebuild, machine, cls))
    if name == "__members__" and cls.is_enum:
        return {key: each for key, each in cls.attrs.items() if isinstance(each, Member)}
    return _inherited(machine, cls, cls, name, site)


def _rebuild(machine: Machine, cls: Class, args: list[Value], kwargs: Keywords, site: Site) -> Value:
    """Doubt a model whose quoted names are given other meanings than they have in its module."""
    given = update({}, kwargs.get("_types_namespace") or {}, site)
    for name, value in given.items():
        if not isinstance(name, str) or not same(force(value), machine.look_up(name, cls.scope, site)):
            cls.as_defined = []
    return Unknown(site)


def _inherited(machine: Machine, owner: Value, cls: Class, name: str, site: Site) -> Value:
    """Return an attribute that none of the package's own classes defines."""
    if (value := machine.host.outside_attribute(owner, name, site)) is not MISSING:
        return value
    if isinstance(cls.metaclass, Class) and owner is cls and cls.metaclass.defines(name, "__getattr__"):
        return unmodelled(cls.metaclass, site, cls)
    if cls.is_container or name.startswith("__") or (isinstance(owner, Instance) and gap_in(owner.attrs.keys())):
        return Unknown(site)
    if owner is cls and name in contents(*(base.attrs.get("__slots__") for base in cls.own_lineage)):
        return Unknown(site)
    if cls.defines("__getattr__") and isinstance(owner, Instance):
        return special(owner, "__getattr__", [name], site) if cls.is_closed else Unknown(site)
    if cls.is_closed and not any(name in base.annotations for base in cls.own_lineage):
        return MISSING
    return Unknown(site, "is set for each instance", given=True)


def _of_member(machine: Machine, member: Member, name: str, site: Site) -> Value:
    if name in ("name", "value") and not isinstance(member.cls.find(name), Function):
        return member.name if name == "name" else member.value
    if (value := member.cls.find(name)) is not MISSING:
        return _bound(machine, value, member, site)
    return find(machine, member.value, name, site) if member.is_its_value else Unknown(site)


def _of_super(machine: Machine, parent: Super, name: str, site: Site) -> Value:
    receiver = parent.receiver
    cls = receiver.cls if isinstance(receiver, Instance) else receiver
    if not isinstance(cls, Class) or parent.after not in cls.own_lineage:
        return Unknown(site)
    for base in cls.own_lineage[cls.own_lineage.index(parent.after) + 1 :]:
        if name in base.attrs:
            return _bound(machine, base.attrs[name], receiver, site)
        if name == "__init__" and has_written_init(base):
            break
    if name == "__init__" and isinstance(receiver, Instance):

        def initialise(args: list[Value], kwargs: Keywords, site: Site) -> None:
            initialise_fields(machine, receiver, args, kwargs, site)

        return Native(initialise)
    return Native(lambda *_: None) if name in CLASS_HOOKS else _inherited(machine, receiver, cls, name, site)


def _may_be_read_only(owner: Value) -> bool:
    if isinstance(owner, Instance):
        is_declared = any(each.decorators for each in owner.cls.own_lineage)
        return is_declared or owner.cls.is_model or owner.cls.defines("__slots__")
    return isinstance(owner, Bound) and not owner.is_partial


def store(machine: Machine, owner: Value, name: str, value: Value, site: Site) -> None:
    declared = owner.cls.find(name) if isinstance(owner, Instance) else None
    if special(declared, "__set__", [owner, value], site) is not MISSING:
        return
    if isinstance(owner, Function) and name in _SIGNATURE_PARTS:
        name, value = effects.OPAQUE, Unknown(site, "may change a function's defaults or code")
    elif name in ("__class__", "__dict__", "__bases__") or (
        isinstance(declared, Call) and declared.name == "builtins.property"
    ):
        kinds = [each for each in (getattr(owner, "cls", None), value) if isinstance(each, Class)]
        value = unmodelled(owner, site, value)
        if name == "__class__" and isinstance(owner, Instance):  # Its methods are now the other class's.
            inherited = [key for kind in kinds for base in kind.own_lineage for key in base.attrs]
            machine.branches.changing(owner.attrs).update(dict.fromkeys(inherited, value))
    if _may_be_read_only(owner):
        machine.branches.may_raise()
    if isinstance(owner, External):
        machine.host.note_patch(f"{owner.name}.{name}", site)
    elif isinstance(declared, Function) and "<setter>" in declared.attrs:
        machine.call(declared.attrs["<setter>"], [owner, value], {}, site)
    elif isinstance(owner, (Function, Bound, Class, Instance)):
        machine.branches.changing(owner.attrs)[name] = value
        if isinstance(owner, Instance) and owner.handle:
            store(machine, owner.handle, name, value, site)
    elif isinstance(owner, Module):
        machine.bind(name, value, owner.scope)
    elif isinstance(owner, Handle):
        owner.assign(name, Unknown(site, "is set under a condition") if machine.branches.in_doubt else value, site)
    elif isinstance(owner, Part):
        widening.spoil(machine, owner, Unknown(site))
    elif isinstance(owner, Call):
        is_field = owner.name.startswith("pydantic.")  # Pydantic may read what it was first given, or this.
        machine.branches.changing(owner.kwargs)[name] = Unknown(site, "is set afterwards") if is_field else value
    elif isinstance(owner, Unknown) and not isinstance(owner, Undefined):
        paths = [partial(store, machine, option, name, value, site) for option in owner.options if option is not None]
        if any(isinstance(option, (Instance, Class)) for option in owner.options):
            machine.branches.choose(paths, site)
        else:  # Only the chosen option is ever used, so it is safe to set the attribute on all of them.
            for path in paths:
                path()

"""Substitutes for types that cannot be used directly. Each gives the same schema as the real type."""

from types import GenericAlias
from typing import Any, get_args

from pydantic import EmailStr, GetCoreSchemaHandler, NameEmail, PydanticUndefinedAnnotation
from pydantic_core import CoreSchema, core_schema


class Forward:
    """Stands for a class or alias that is still being built."""

    target: Any = None

    def __class_getitem__(cls, arguments: Any) -> GenericAlias:
        return GenericAlias(cls, arguments)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        if cls.target is None:
            raise PydanticUndefinedAnnotation(cls.__name__, f"`{cls.__name__}` is used before it is complete")
        return handler.generate_schema(cls.target[get_args(source)] if get_args(source) else cls.target)


def forward(name: str, module: str) -> type[Forward]:
    return type(name, (Forward,), {"__module__": module})


def _without_validation(real: type) -> type:
    schema = classmethod(lambda *_: core_schema.str_schema())
    return type(real.__name__, (real,), {"__get_pydantic_core_schema__": schema, "__module__": real.__module__})


EMAIL_TYPES = {f"pydantic.{real.__name__}": _without_validation(real) for real in (EmailStr, NameEmail)}
"""The real ones need the email-validator distribution."""

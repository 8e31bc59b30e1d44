"""Check a description against the OpenAPI Initiative's schema for its version."""

from importlib.util import find_spec

from toollint.core.errors import InputError
from toollint.sources.documents.json_document import DocumentError
from toollint.sources.openapi.description import Description


def check(description: Description) -> None:
    """Raise for the first fault. openapi-spec-validator lends only its schemas: its checks would fetch `$ref`s."""
    if find_spec("openapi_spec_validator") is None:
        raise InputError("Validating OpenAPI needs an extra: pip install 'toollint-build[openapi]'")
    from jsonschema.exceptions import best_match
    from jsonschema.validators import validator_for
    from openapi_spec_validator.schemas import schema_v30, schema_v31
    from referencing import Registry

    schema = dict(schema_v30 if description.is_3_0 else schema_v31)
    first = next(validator_for(schema)(schema, registry=Registry()).iter_errors(description.root), None)
    if first is None:
        return
    error = best_match([first])
    node = holder = description.root
    for step in error.absolute_path:
        node = node[step]
        holder = node if isinstance(node, dict) else holder
    message = error.message if len(error.message) <= 200 else f"...{error.message[-200:]}"
    reason = f"not valid OpenAPI at {error.json_path}: {message}"
    raise DocumentError(description.place(holder), reason, "Correct it, or pass validate=False.")

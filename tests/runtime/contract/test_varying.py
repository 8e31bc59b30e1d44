import copy
import random

import pytest

from toollint import Contract, ContractMismatch, ToolSpec
from toollint.core.catalog import Catalog, Entry
from toollint.diff import compare
from toollint.runtime.schema import follow_pointer, pointer_to


def schema_of(rng, depth=0):
    kinds = ["string", "integer", "enum"] + (["object", "array", "union", "ref"] if depth < 3 else [])
    match "object" if depth == 0 else rng.choice(kinds):
        case "string":
            return {"type": "string", "default": "day", "description": "Some text."}
        case "integer":
            return {"type": "integer", "maximum": 9}
        case "enum":
            return {"enum": ["x", "y", "z"]}
        case "array":
            return {"type": "array", "items": schema_of(rng, depth + 1)}
        case "union":
            return {"anyOf": [schema_of(rng, depth + 1), schema_of(rng, depth + 1), {"type": "null"}]}
        case "ref":
            return {"$ref": "#/$defs/Part", "description": "A part."}
    return {"type": "object", "properties": {name: schema_of(rng, depth + 1) for name in ("a/b", "c", "default")}}


def values_in(value, path=()):
    if isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from values_in(member, (*path, key))
    elif path[-1] not in ("type", "$ref", "name"):
        yield path


def changed(entry, paths):
    entry = copy.deepcopy(entry)
    for *above, key in paths:
        holder = follow_pointer(entry, pointer_to(above))
        holder[key] += 1 if isinstance(holder[key], int) else "!"
    return entry


@pytest.mark.parametrize("seed", range(60))
def test_check_and_diff_pass_over_exactly_what_varies(seed):
    rng = random.Random(seed)
    schema = schema_of(rng)
    schema["properties"]["part"] = {"$ref": "#/$defs/Part"}
    schema["$defs"] = {"Part": {**schema_of(rng), "minProperties": 1}}
    entry = {"name": "log", "description": "Log it.", "inputSchema": schema}
    fixed, *varying = rng.sample(list(values_in(entry)), 4)
    ours = ToolSpec("log", "Log it.", schema, varies=tuple(map(pointer_to, varying)))

    def diffs(live):
        sides = Catalog([Entry(ours)]), Catalog([Entry(ToolSpec.from_mcp(live))])
        return [bool(compare(*pair).findings) for pair in (sides, sides[::-1])]

    Contract("shop", [ours], "").check([changed(entry, varying)])
    assert diffs(changed(entry, varying)) == [False, False]
    with pytest.raises(ContractMismatch):
        Contract("shop", [ours], "").check([changed(entry, [fixed, *varying])])
    assert diffs(changed(entry, [fixed, *varying])) == [True, True]

import itertools
from typing import Any, Literal

import pytest

from toollint.scanner.definition import arguments
from toollint.scanner.definition.arguments import RealParameter
from toollint.scanner.definition.schema import plain_parameters
from toollint.scanner.evaluator.values import MISSING

BARE = [str, int, float, bool, dict, dict[str, Any]]
LISTS = [list[each] for each in BARE]
TYPES = [*BARE, *LISTS, *(each | None for each in BARE + LISTS), Literal["a"], Literal["b", "a"], Literal[""]]
DEFAULTS = [MISSING, None, "", "é", 0, 10**30, -1.5, 1e300, True]


@pytest.mark.parametrize("mode", ["call", "model"])
def test_the_schema_is_pydantics_own_key_for_key(mode):
    given = [RealParameter(f"some_p{n}", *pair) for n, pair in enumerate(itertools.product(TYPES, DEFAULTS))]
    assert all(plain_parameters.schema_of(each.type) for each in given)
    assert repr(arguments.object_schema(given, mode, None)) == repr(arguments._generate(given, mode, None))


@pytest.mark.parametrize("other", [bytes, dict[str, int], list, int | str, None | int, Literal[1], Literal["a", 1]])
def test_other_types_are_left_to_pydantic(other):
    assert plain_parameters.schema_of(other) is None


def test_json_data_is_copied_whole():
    data = {"type": "object", "properties": {"é": {"enum": [1, 1.5, True, None, "two\nlines"]}}}
    copy = plain_parameters.json_copy(data)
    assert repr(copy) == repr(data)
    assert copy["properties"] is not data["properties"]


def test_other_data_is_left_to_pydantic():
    endless = []
    endless.append(endless)
    for other in ({1: 2}, [{1}], (1,), [b""], [float("inf")], ["\ud800"], [MISSING], [0] * 10_000, endless):
        with pytest.raises(TypeError):
            plain_parameters.json_copy(other)

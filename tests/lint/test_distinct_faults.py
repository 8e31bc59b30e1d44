"""A baseline accepts the fault that it recorded, and no other in the same place."""

import json

import pytest

from toollint import lint
from toollint.core.catalog import Catalog, Entry
from toollint.core.config import Settings
from toollint.lint.baseline import Baseline, read_baseline
from toollint.runtime import ToolSpec

TEXT = "Water one bed of the garden for a while."


def water(text=TEXT, name="water", required=(), **schema):
    litres = {"type": "integer", "description": "How much to give.", **schema}
    return ToolSpec(name, text, {"type": "object", "properties": {"litres": litres}, "required": [*required]})


def findings(*specs):
    settings = Settings(tool_budget=1, targets=("mcp", "gemini"))
    return lint.run(Catalog([Entry(spec) for spec in specs]), settings, for_build=True).findings


def new_after(tmp_path, before, after, *, as_of_0_2_0=False):
    document = json.loads(Baseline.of(findings(*before)).dumps())
    assert document["findings"]
    for row in document["findings"] if as_of_0_2_0 else ():
        row.pop("about", None)
    (tmp_path / "known.json").write_text(json.dumps(document))
    return [each.check for each in read_baseline(tmp_path / "known.json").sift(findings(*after))[0]]


@pytest.mark.parametrize(
    ("rule", "before", "after"),
    [
        ("invalid_schema", water(exclusiveMaximum=True), water(multipleOf="two")),
        ("hidden_characters", water(f"{TEXT}\u200b"), water(f"{TEXT}\u200b\U000e0041")),
        ("hidden_characters", water(f"{TEXT}\u200b"), water(TEXT + "\u200b" * 9)),
        ("invalid_default", water(default="ten"), water(default=[])),
        ("unresolvable_ref", water(**{"$ref": "#a"}), water(**{"$ref": "other.json"})),
        (
            "short_description",
            water("Water it."),
            water("The bed of the garden gets some water for as long as it takes to soak it."),
        ),
        ("inconsistent_object", water(required=["bed"]), water(required=["bed", "hose"])),
    ],
)
def test_another_fault_is_new_unless_the_entry_is_older(tmp_path, rule, before, after):
    assert new_after(tmp_path, [before], [after]) == [rule]
    assert new_after(tmp_path, [before], [after], as_of_0_2_0=True) == []


SOW = water("Sow seeds in a tray under glass.", "sow")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([water(f"{TEXT}\u200b\u2060")], [water("Soak\u200b one bed of the garden for an hour.")]),
        ([water(multipleOf="two")], [water(multipleOf="two", maximum=9, description="The amount to pour.")]),
        ([water(required=["bed", "hose"])], [water(required=["hose"])]),
        ([water(), SOW], [SOW, water()]),
    ],
)
def test_a_harmless_edit_or_a_partial_mend_is_not_new(tmp_path, before, after):
    assert new_after(tmp_path, before, after) == []

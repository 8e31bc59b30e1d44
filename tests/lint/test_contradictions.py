import pytest

from toollint.core.catalog import Catalog, Entry
from toollint.core.config import Settings
from toollint.lint import RULES
from toollint.lint.baseline import Baseline, Known
from toollint.lint.context import Context
from toollint.lint.mentions import documented_names
from toollint.runtime import ToolSpec


def run(rule, description="Mist a tray.", required=(), omitted=(), **tray):
    schema = {"type": "object", "properties": {"tray": tray}, "required": list(required)}
    specs = [ToolSpec("mist_tray", description, schema), ToolSpec("shed_list_trays", "List.", {"type": "object"})]
    return list(RULES[rule].check(Context(Catalog(list(map(Entry, specs)), omitted=list(omitted)), Settings(), True)))


def test_a_stale_name_gets_the_nearest():
    text = "Call `shed_get_trays` first."
    assert [each.remedy for each in run("unknown_reference", text)] == ["Did you mean 'shed_list_trays'?"]
    assert [each.remedy for each in run("unknown_reference", "Set the `trays` parameter.")] == ["Did you mean 'tray'?"]
    assert not run("unknown_reference", text, omitted=["shed_get_trays"])
    assert not run("unknown_reference", text, enum=["shed_get_trays"])


def test_both_tools_of_an_order_are_checked():
    found = run("unknown_reference", "Use spray_tray or\nwater_tray instead.")
    assert [each.facets for each in found] == [("spray_tray",), ("water_tray",)]


def test_text_is_compared_with_the_schema():
    assert run("contradicted_schema", "Mist.\n\nArgs:\n  tray (str, optional): A code.", ["tray"])
    assert run("contradicted_schema", "Mist.\n\nArgs:\n  tray: A number. Defaults to 3.", default=4)
    assert not run("contradicted_schema", "Mist.\n\nArgs:\n  tray: A number. Defaults to 3.", default=None)


@pytest.mark.parametrize(
    "text", ["TBD", "...", "Description", "_summary_", "FIXME: add docs", "Lorem ipsum dolor sit."]
)
def test_a_placeholder_is_missing_unless_an_older_baseline_accepted_it(text):
    found = run("missing_description", text)
    assert [each.severity.value for each in found] == ["error"]
    assert Baseline([Known(("mist_tray",), "placeholder_text", "", "warning")]).sift(found) == ([], 0)
    assert not documented_names(f"Args:\n  tray: {text}")


@pytest.mark.parametrize("heading", ["Examples:", "Example:", "Returns:", "Output format:"])
def test_a_heading_within_an_entry_ends_with_it(heading):
    text = f"Args:\n  row: A row.\n    {heading}\n    - north: cold\n  depth: How deep.\nReturns:\n  code: A code."
    assert documented_names(text) == {"row", "depth"}

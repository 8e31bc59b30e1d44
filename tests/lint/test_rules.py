import pytest

from toollint.compat import Report, to_finding
from toollint.core.catalog import Authoring, Catalog, Entry, LostText
from toollint.core.config import Settings
from toollint.core.findings import Finding, Place, Severity
from toollint.lint import run as lint
from toollint.runtime import ToolSpec
from toollint.sources.lists.parameter_lists import ParameterDef
from toollint.sources.lists.tool_list import ListedEntry

GOOD = "Water one bed of the garden and report the litres that were used."
TEXT = {"type": "string"}
DESCRIBED = {"type": "string", "description": "Code on the marker."}


def entry(name="water", description=GOOD, properties=None, *, schema=None, toolset=None, **fields):
    schema = {"type": "object", "properties": properties or {}, **(schema or {})}
    kind = ListedEntry if "ordered_parameters" in fields else Entry
    return kind(ToolSpec(name, description, schema, toolset=toolset), **fields)


def authoring(**fields):
    return Authoring("acme", "Write a docstring.", "Annotate {name} with {text}.", **fields)


def findings(check, *entries, for_build=True, **settings):
    report = lint(Catalog(list(entries)), Settings(**settings), for_build=for_build)
    return [finding for finding in report.findings if finding.check == check]


def undescribed(*args, **kwargs):
    return [finding.parameter for finding in findings("missing_param_description", entry(*args, **kwargs))]


def test_a_well_described_tool_is_clean():
    report = lint(Catalog([entry(properties={"bed": DESCRIBED})]), Settings(), for_build=True)
    assert (report.findings, report.skipped, report.ok) == ([], [], True)


def test_one_run_reports_every_fault_in_rule_order():
    unresolved = Finding("unresolved", Severity.ERROR, "Cannot tell.")
    unknown = Finding("from_a_source", Severity.WARNING, "Odd.")
    ordered = (ParameterDef("a", required=False), ParameterDef("b"))
    entries = [entry("x", "Bed tool.", {"a": {"type": "str"}}), entry("y", "Bed tool.", ordered_parameters=ordered)]
    report = lint(Catalog([*entries, entry("x", None)], [unknown, unresolved]), Settings(), for_build=True)
    assert [finding.check for finding in report.findings] == [
        "duplicate_names",
        "missing_description",
        "required_after_optional",
        *["short_description"] * 4,
        "missing_param_description",
        "semantic_overlap",
        "invalid_schema",
        "unresolved",
        "from_a_source",
    ]


def test_tools_and_files_are_those_of_toollint_0_1_2():
    placed = entry("fs.read", None, {"path": TEXT}, place=Place("a.py", 3), parameter_places={"path": Place("a.py", 4)})
    report = lint(Catalog([placed, entry("fs.read", None, {"path": TEXT})]), Settings(targets=()), for_build=False)
    report = Report([], list(map(to_finding, report.findings)))
    assert [(finding.tools, finding.files, finding.places) for finding in report.findings] == [
        (["fs.read"], ["a.py", ""], [Place("a.py", 3)]),
        (["fs.read"], ["a.py"], [Place("a.py", 3)]),
        (["fs.read"], [""], []),
        (["fs.read"], ["a.py"], [Place("a.py", 4)]),
        (["fs.read"], [], []),
    ]
    assert "'fs.read.path'" in report.warnings[0].message


@pytest.mark.parametrize(
    ("placements", "severity"),
    [
        ([{}, {}], Severity.ERROR),
        ([{"toolset": "a"}, {"toolset": "b"}], Severity.WARNING),
        ([{"toolset": "a"}, {"toolset": "b"}, {"toolset": "a"}], Severity.ERROR),
        ([{"toolset": "a"}, {"toolset": "b", "source": 1}], Severity.ERROR),
        ([{"authoring": authoring()}, {"authoring": authoring()}], Severity.WARNING),
    ],
)
def test_clashes_are_errors_only_among_tools_offered_together(placements, severity):
    (duplicate,) = findings("duplicate_names", *(entry(**placement) for placement in placements))
    renamed = [entry(f"tool{index}", **placement) for index, placement in enumerate(placements)]
    (overlap,) = findings("semantic_overlap", *renamed)
    assert (duplicate.severity, overlap.severity) == (severity, severity)
    assert overlap.tools == [tool.spec.name for tool in renamed]


def test_the_threshold_decides_between_error_and_warning():
    pair = entry("stop_pump", "Stop a running water pump."), entry("halt_pump", "Shut down a noisy water pump.")
    assert [found.severity for found in findings("semantic_overlap", *pair)] == [Severity.WARNING]
    assert [found.severity for found in findings("semantic_overlap", *pair, threshold=0.5)] == [Severity.ERROR]


@pytest.mark.parametrize("description", [None, "", " \t\n", "\u00a0\u3000", "\u200b\ufeff"])
def test_blank_is_missing(description):
    tool = entry(description=description, properties={"bed": {"description": description}})
    assert len(findings("missing_description", tool)) == len(findings("missing_param_description", tool)) == 1
    assert findings("short_description", tool) == []


def test_text_that_a_framework_made_up_does_not_count():
    made_up = authoring(own_description="", filler_parameters=frozenset({"bed"}))
    tool = entry(description="water(bed: str)", properties={"bed": DESCRIBED}, authoring=made_up)
    assert [found.remedy for found in findings("missing_description", tool)] == ["Write a docstring."]
    assert [found.remedy for found in findings("missing_param_description", tool)] == ["Annotate bed with {text}."]


def test_parameters_that_a_framework_added_are_not_judged():
    properties = {"ctx": {"properties": {"id": TEXT}}, "ctx2": TEXT}
    assert undescribed(properties=properties, authoring=authoring(generated_parameters=frozenset({"ctx"}))) == ["ctx2"]


def test_lost_text_gives_its_reason_and_remedy():
    lost = (LostText(None, "an f-string is no docstring.", "Drop the f."), LostText("bed", "it is ignored", "Move it."))
    tool = entry(description=None, properties={"bed": TEXT}, authoring=authoring(lost=lost))
    assert [(found.message, found.remedy) for found in lint(Catalog([tool]), Settings(), for_build=True).errors] == [
        ("Tool 'water' has no description: an f-string is no docstring.", "Drop the f."),
        ("The description of 'water.bed' is lost: it is ignored.", "Move it."),
    ]


def test_an_undescribed_parameter_fails_only_a_build():
    tool = entry(properties={"bed": TEXT})
    assert findings("missing_param_description", tool)[0].severity is Severity.ERROR
    assert findings("missing_param_description", tool, for_build=False)[0].severity is Severity.WARNING


@pytest.mark.parametrize(
    ("section", "reaches_model"),
    [
        ("Args:\n    bed: Its code.", True),
        ("Args:\r\n\tbed (tuple(int, int), optional):\r\n\t\tIts code.", True),
        ("Args: bed: Its code.", True),
        (":param str bed: Its code.", True),
        ("Parameters\n----------\nrow, bed : str\n    Its code.", True),
        ("Parameters\n----------\nbed\n    Its code.", True),
        ("## Inputs\n- `bed` - Its code.", True),
        ("- **bed**: Its code.", True),
        ("Returns:\n    Litres.\nArgs:\n    bed: Its code.", True),
        ("Output format:\n    Litres.\nArguments:\n    bed: Its code.", True),
        ("Args:\n    bed:\n    row: Its row.", False),
        ("Args:\n    bed_code: Its code.", False),
        ("Parameters\n----------\nbed : str\nrow : int\n    Its row.", False),
        ("Returns:\n    bed: Its code.", False),
        ("Args:\n    bed Optional[str]: Its code.", True),
        ('Call it with {\n    "bed": "B4"\n}', False),
        (":type bed: str", False),
        ("Give the bed to water.", False),
    ],
)
def test_an_entry_in_the_description_makes_it_a_warning(section, reaches_model):
    (found,) = findings(
        "missing_param_description", entry(description=f"{GOOD}\n\n{section}", properties={"bed": TEXT})
    )
    assert found.severity is (Severity.WARNING if reaches_model else Severity.ERROR)


def test_nested_parameters_are_found_through_references_unions_and_arrays():
    plant = {"properties": {"kind": TEXT, "parent": {"$ref": "#/$defs/a~1b"}}, "description": "A plant."}
    properties = {
        "plants": {"anyOf": [{"type": "array", "items": {"$ref": "#/$defs/a~1b"}}, {"type": "null"}]},
        "best": {"anyOf": [{"$ref": "#/$defs/a~1b"}, {"type": "null"}]},
        "by_row": {"description": "Rows.", "additionalProperties": {"allOf": [{"properties": {"depth": True}}]}},
        "forbidden": False,
        "description": DESCRIBED,
    }
    expected = ["plants", "plants.kind", "by_row.depth"]
    assert undescribed(properties=properties, schema={"$defs": {"a/b": plant}}) == expected


def test_a_branch_may_repeat_a_described_property_but_not_lean_on_another_branch():
    branches = [{"properties": {"bed": {"const": "a"}, "row": DESCRIBED}}, {"properties": {"row": TEXT}}]
    assert undescribed(properties={"bed": DESCRIBED}, schema={"oneOf": branches}) == ["row"]


def test_required_after_optional_applies_only_to_ordered_lists():
    nested = [ParameterDef("x", required=False), ParameterDef("y")]
    ordered = (ParameterDef("a", parameters=nested), ParameterDef("b", required=False), ParameterDef("c"))
    assert [found.parameter for found in findings("required_after_optional", entry(ordered_parameters=ordered))] == [
        "a.y",
        "c",
    ]
    assert not findings("required_after_optional", entry(properties={"a": TEXT, "b": TEXT}, schema={"required": ["b"]}))


@pytest.mark.parametrize(
    ("opening", "is_verb"),
    [
        *[(word, True) for word in ("Retrieve", "Adds", "Queries", "Searches", "**Set**", "Re-run", "Tokenize")],
        *[
            (words, True)
            for words in ("Mulch the", "Recursively list", "[beta] Unpin", "<p>Verify", "Batch modify", "Fetch,")
        ],
        *[(words, False) for words in ("This tool", "A", "Weather", "Tool for", "Getting the", "Customer", "123")],
    ],
)
def test_any_ordinary_verb_may_open_a_description(opening, is_verb):
    tool = entry(description=f"{opening} beds of the garden that had no rain during the week.")
    assert len(findings("short_description", tool)) == (0 if is_verb else 1)


@pytest.mark.parametrize("description", ["查询城市的天气。", "Busca un pedido por su número.", "Liefert das Wetter."])
def test_wording_in_other_languages_is_not_judged(description):
    assert findings("short_description", entry(description=description)) == []


def test_ten_words_are_enough():
    nine = "Water one bed and report the litres of water"
    assert [len(findings("short_description", entry(description=text))) for text in (nine, f"{nine} used")] == [1, 0]


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ({"properties": {"a": {"properties": {"b": {"type": "str"}}}}}, ["a.b"]),
        ({"properties": {"a": {"$ref": "#/$defs/A"}}, "$defs": {"A": {"required": True}}}, ["a"]),
        ({"properties": {"a": {"$ref": "#/$defs/gone"}}}, ["a"]),
        ({"properties": {"a": "string"}}, [None]),
        ({"properties": {"a": {"items": [TEXT]}}}, ["a"]),
        ({"properties": {"a": {"items": [TEXT]}}, "$schema": "http://json-schema.org/draft-07/schema#"}, []),
        ({"properties": {"a": {"pattern": "^\\p{L}+$", "default": {"type": 3}}, "type": TEXT}}, []),
        ({"required": ["a", "a"]}, [None]),
        ({"type": "array"}, [None]),
        ({"type": "dict"}, [None]),
    ],
)
def test_invalid_schemas_name_the_parameter(schema, expected):
    assert [found.parameter for found in findings("invalid_schema", entry(schema=schema))] == expected


def test_the_output_schema_is_checked_too():
    tool = Entry(ToolSpec("water", GOOD, output_schema={"properties": {"litres": {"type": "float"}}}))
    (found,) = findings("invalid_schema", tool)
    assert found.message.startswith("The output schema of 'water', at 'litres', has an invalid \"type\"")


@pytest.mark.parametrize(
    ("signature", "advice"), [({"bed"}, "row: Annotated["), (set(), '`"description"` in the schema')]
)
def test_a_nested_parameter_is_described_where_its_schema_comes_from(signature, advice):
    bed = {"type": "object", "description": "The bed to water.", "properties": {"row": TEXT}}
    tool = entry(properties={"bed": bed}, authoring=authoring(signature_parameters=frozenset(signature)))
    (finding,) = findings("missing_param_description", tool)
    assert advice in finding.remedy

import pytest

from tests.frameworks.harness import scan

HEADER = "from llama_index.core.tools import FunctionTool\nimport elsewhere\n"
DIG = '''
@FunctionTool.from_defaults
def dig(depth: int | None = 3) -> str:
    """Dig.

    depth (int): Deep.
    """
'''


@pytest.mark.parametrize(
    ("version", "text", "entry"),
    [
        ("0.13.6", "Dig. :param depth: Deep.", None),
        ("0.14.23", "Dig. depth (int): Deep.", None),
        ("0.14.24", "Dig. depth (int): Deep.", "Deep."),
    ],
)
def test_descriptions_by_version(version, text, entry):
    spec = scan(HEADER + DIG, versions={"llama-index-core": version}).entries[0].spec
    assert " ".join(spec.description.split()) == f"dig(depth: int | None = 3) -> str {text}"
    assert spec.input_schema["properties"]["depth"].get("description") == entry


@pytest.mark.parametrize(
    ("signature", "cause"),
    [("() -> elsewhere.Hole", "elsewhere.Hole"), ("(a={1, 2})", "a set")],
)
def test_what_cannot_be_proved_is_reported(signature, cause):
    [finding] = scan(f"{HEADER}@FunctionTool.from_defaults\ndef dig{signature}: ...", versions={}).findings
    assert (finding.check, finding.tools) == ("unresolved", ["dig"])
    assert cause in finding.message


def test_an_entry_without_a_type_is_lost_behind_a_description():
    source = '''
def dig(depth: int):
    """Dig.

    Args:
        depth: How deep.
    """

FunctionTool.from_defaults(dig, description="Dig a bed.")
'''
    [lost] = scan(HEADER + source, versions={}).entries[0].authoring.lost
    assert "`depth (type): ...`" in lost.remedy

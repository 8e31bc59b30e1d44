from tests.scanner.mcp_servers import scan

HEADER = "from typing import Annotated\nfrom pydantic import Field\nfrom toollint import Tool, tool\n"


def test_descriptions_come_from_every_source():
    source = '''
@tool
def dig(a: Annotated[int, "A."] | None, b: Annotated[int, "Loses.", Field(description="B.")], title: str = "", *rest):
    """Dig.

    Deeply.

    Args:
        b: Loses too.
        title: C.
    """
'''
    [entry] = scan(HEADER + source).entries
    assert entry.spec.description == "Dig.\n\nDeeply."
    assert entry.spec.input_schema == {
        "additionalProperties": False,
        "properties": {
            "a": {"anyOf": [{"type": "integer"}, {"type": "null"}], "description": "A."},
            "b": {"description": "B.", "type": "integer"},
            "title": {"default": "", "description": "C.", "type": "string"},
        },
        "required": ["a", "b"],
        "type": "object",
    }
    assert entry.authoring.lost == ()


def test_a_class_has_no_docstring_fallback_and_kwargs_open_the_schema():
    source = 'class Dig(Tool):\n    """Dig."""\n    def run(self, depth, **more):\n        """Run."""'
    [entry] = scan(HEADER + source).entries
    assert (entry.spec.name, entry.spec.description) == ("Dig", None)
    assert entry.spec.input_schema["properties"] == {"depth": {}}
    assert entry.spec.input_schema["additionalProperties"] is True

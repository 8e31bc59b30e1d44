import pytest

from toollint.core.findings import Place
from toollint.sources.python.capture.namings import places_naming


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("paths:\n  operationId: refund", 2),
        ('log("refund")\nTool(name="refund")', 2),
        ("TOOLS = {\n    'refund': {", 2),
        ('def refund(): ...\nTool(name="refund", run=refund)', 2),
        ("async def refund(): ...", 1),
        ('Tool(name="refund")\nTool(name="refund")\ndef refund(): ...', None),
        ('Tool(name="refund_all")', None),
    ],
)
def test_only_a_sole_naming_gives_a_place(text, line):
    assert places_naming(["refund"], {"shop.py": text}) == ({"refund": Place("shop.py", line)} if line else {})

import pytest

from tests.scanner.refusals import POSTPONE, REFUSALS, program, scan, tool

VARIADIC = tool("(*beds: str)")
CRATE = program("fastmcp", tool("(crate: Crate)"))


def checks(text, *args, **settings):
    return [finding.check for finding in scan(text, *args, **settings).findings]


def indented(text):
    return "".join(f"    {line}\n" for line in text.splitlines())


@pytest.mark.parametrize("case", REFUSALS, ids=lambda case: f"{case.framework}-{case.said}")
def test_a_refusal_says_what_is_raised_and_leaves_no_doubt(case):
    catalog = scan(case.refused)
    (finding,) = catalog.findings
    assert (finding.check, catalog.doubts, catalog.entries) == ("refused_signature", [], [])
    assert case.said in finding.message
    assert finding.remedy and finding.places
    mended = scan(case.mended)
    assert (len(mended.entries), mended.findings) == (1, [])


@pytest.mark.parametrize(
    ("python", "declared", "is_refused"),
    [
        (">=3.8", (), True),
        (">3.11", (), True),
        ("~=3.11.4", (), True),
        (">=3.9", ("fastmcp; python_version >= '3.10' and extra == 'serve'",), True),
        (">=3.9", ("fastmcp; python_version >= '3.12' and extra == 'serve'",), False),
        (">=3.12", (), False),
        (">=3.10,!=3.10.*,!=3.11.*", (), False),
        ("", (), False),
        ("three", (), False),
    ],
)
def test_the_oldest_admitted_python_decides(python, declared, is_refused):
    assert checks(CRATE, python, declared) == ["refused_signature"] * is_refused


def test_a_name_that_the_oldest_python_lacks():
    text = "from typing import NotRequired\nclass Pot(typing_extensions.TypedDict):\n    size: NotRequired[int]\n"
    text = program("fastmcp", text + tool("(pot: Pot)"))
    assert "ImportError" in scan(text, ">=3.10").findings[0].message
    assert (
        checks(text, ">=3.11")
        == checks(text.replace("typing import Not", "typing_extensions import Not"), ">=3.10")
        == []
    )


def test_a_typed_dict_that_is_chosen_by_version_passes():
    choice = "import sys\nif sys.version_info < (3, 12):\n    from typing_extensions import TypedDict\nclass Crate"
    assert checks(CRATE.replace("class Crate", choice)) == []


@pytest.mark.parametrize(
    ("before", "after", "check"),
    [
        ("try:", "except Exception:\n    pass", "unresolved"),
        ("try:", "except (OSError, ValueError):\n    pass", "unresolved"),
        ("import contextlib\nwith contextlib.suppress(ValueError):", "", "unresolved"),
        ("import os\nif os.environ.get('BEDS'):", "", "unresolved"),
        ("try:", "except ImportError:\n    pass", "refused_signature"),
        ("try:", "except Exception:\n    raise", "refused_signature"),
    ],
)
def test_only_a_certain_failure_is_a_refusal(before, after, check):
    assert checks(program("fastmcp", f"{before}\n{indented(VARIADIC)}{after}")) == [check]


def test_a_caller_may_catch_the_error():
    text = f"def add():\n{indented(VARIADIC)}try:\n    add()\nexcept ValueError:\n    pass"
    assert checks(program("fastmcp", text)) == ["unresolved"]


def test_omit_and_unknown_parts_hide_no_refusal():
    assert checks(CRATE, omit=("dig",)) == ["refused_signature"]
    for option in ("name", "description"):
        text = "import os\n" + tool("(crate: Crate)", f"@server.tool({option}=os.environ['TEXT'])")
        assert checks(program("fastmcp", text)) == ["refused_signature"]


@pytest.mark.parametrize(
    "body",
    [
        "try:\n    from decimal import Decimal\nexcept ImportError:\n    pass\n" + tool("(a: Decimal)"),
        "if not TYPE_CHECKING:\n    Decimal = float\n" + tool("(a: Decimal)"),
        "def load():\n    global Decimal\n    from decimal import Decimal\nload()\n" + tool("(a: Decimal)"),
        tool("(a: Annotated[Literal['Decimal'], 'Decimal', Field(description='Decimal')])"),
        tool("""(a: "Annotated[Literal['Decimal'], Field(description='x')]")"""),
        tool("(a: Annotated[list[int], Field(default_factory=lambda: [n for n in ()])])"),
    ],
)
def test_names_that_are_there_at_run_time(body):
    assert "refused_signature" not in checks(program("fastmcp", POSTPONE + body))


def test_a_type_from_elsewhere_may_be_a_context():
    text = "from shed import ShedContext\n" + tool("(context: ShedContext)", "@server.tool")
    assert checks(program("pydantic-ai", text)) == ["unresolved"]

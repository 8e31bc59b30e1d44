import random

import pytest

from toollint.scanner.definition.docstrings import Docstring, read_docstring

BOTH = {"a": "First one.", "b": "Second."}


@pytest.mark.parametrize(
    "section",
    [
        "Args:\n    a: First\n        one.\n    b: Second.",
        "Arguments:\n  a (int): First one.\n\n  b (dict(str, int), optional): Second.",
        "Parameters:\n\n    a:\n        First one.\n    b : Second.",
        "Args:\n    a: First one.\nKeyword Args:\n    b: Second.",
        "Args:\na: First\none.\nb: Second.\nReturns:\nb: Other.",
        "Args:\n- `a` (int): First one.\n- **b**: Second.",
        "Args:\n    *a: First one.\n    **b: Second.",
        "Args:\n\ta - First one.\n\tb -- Second.",
        "Args: a: First one.\n    b: Second.",
        "Args:\n    a: First one.\n    b: Second.\n\nReturns:\n    a: Other.\n\nRaises:\n    KeyError: Never.",
        ":param a: First\n    one.\n:type a: int\n:param dict[str, int] b: Second.\n:returns: It.\n:rtype: int",
        ":param a: First\none.\n:param :class:`B` b:\n    Second.\n:raises KeyError: Never.",
        "Parameters\n-----\na : int\n    First\n    one.\n\nb\n    Second.\n\nReturns\n-------\na : int\n    Other.",
        "Parameters\n---\na: int\n    First one.\nb : {'x', 'y'}\n    Second.\n\nExamples\n---\n>>> f()\n\nAnd so on.",
    ],
)
@pytest.mark.parametrize("summary", ["", "Do it\nwell.\n", "Do it\nwell.\n\n"])
@pytest.mark.parametrize("newline", ["\n", "\n    ", "\r\n        "])
def test_styles(section, summary, newline):
    text = f"{summary}{section}\n".replace("\n", newline)
    assert read_docstring(text) == Docstring(summary.strip() or None, BOTH)


@pytest.mark.parametrize(
    ("text", "description", "parameters"),
    [
        (None, None, {}),
        (" \n\t ", None, {}),
        ("Returns the time.\n\nMore.", "Returns the time.\n\nMore.", {}),
        ("Do.\n\nArgs:\n    a:\n    größe: 大小", "Do.", {"a": "", "größe": "大小"}),
        ("Do.\n:param a:\n:param b: B.\n\nLater.", "Do.\n\nLater.", {"a": "", "b": "B."}),
        ("Do.\n\nArgs:\n    a: A.\n\nNote:\n    Slow.\n\nExample:\n    f()", "Do.\n\nNote:\n    Slow.", {"a": "A."}),
        ("Do.\n\nArgs:\nnotes: N.\nargs: A.\n\nLater on.", "Do.\n\nLater on.", {"notes": "N.", "args": "A."}),
        ("Do.\nArgs:\n  a: One of\n    x: this\n  https://a.example", "Do.", {"a": "One of x: this https://a.example"}),
        (
            "Do.\n\nParameters\n---\nx, y : int\n    Both.\n\nNotes\n---\nSlow.",
            "Do.\n\nNotes\n---\nSlow.",
            dict.fromkeys("xy", "Both."),
        ),
        ("Do.\n\nArgs:\n    None\n\nReturns: It.", "Do.", {}),
        ("Do.\n\nArgs:\n    Any you like.", "Do.\n\nArgs:\n    Any you like.", {}),
        ("Do.\n```\nArgs:\n  a: A.\n```", "Do.\n```\nArgs:\n  a: A.\n```", {}),
        ("Do.\n\nExample:\n```\nf()\n\ng()\n```\n\nLater.", "Do.\n\nLater.", {}),
    ],
)
def test_description_and_entries(text, description, parameters):
    assert read_docstring(text) == Docstring(description, parameters)


def test_any_mixture_keeps_the_summary():
    pieces = ["Args:", "Returns:", "Parameters", "---", ":param a: x", "a: x", "a", "", "```", "Note: x", ":type", "*"]
    rng = random.Random(0)
    for _ in range(2000):
        lines = [" " * rng.choice([0, 0, 2, 4]) + rng.choice(pieces) for _ in range(rng.randrange(9))]
        assert read_docstring("\n".join(["Do it.", *lines])).description.startswith("Do it.")

import ast
import sysconfig
from pathlib import Path

import pytest

from toollint.runtime.contract.outline import Outline

MODULE = '''\
LIMIT = 5

@server.tool(name="dig")
async def dig(depth: int = LIMIT):
    """Dig a hole."""
    return depth * 2

class Shed:
    def lock(self): return True

    def build(self):
        def inner(size: int):
            "Inner."
            return size
        return inner
'''


def text(source, ran=("Shed.build",)):
    return Outline(source).text(ran)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("LIMIT = 5", "LIMIT  =  5  # A 'limit'.\n\n\n"),
        ("depth: int = LIMIT", "\n    depth: int = LIMIT  # In cm (or so.\n"),
        ("LIMIT = 5", "LIMIT = \\\n  5"),
        ("return depth * 2", 'return """\ndef x():\n"""'),
        ("return True", "return False"),
        ("return size", "return -size"),
        ("    ", "\t"),
    ],
)
def test_what_no_run_depended_on_is_left_out(old, new):
    assert text(MODULE.replace(old, new)) == text(MODULE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("LIMIT = 5", "LIMIT = 6"),
        ('name="dig"', 'name="dig "'),
        ("async def", "def"),
        ("Dig a hole.", "Dig a # hole."),
        ('"Inner."', '("Inner!")'),
        ("size: int", "size: str"),
        ("return inner", "return None"),
        ("return depth * 2", "yield depth"),
        ("return True", '"Lock it."'),
        ("        return inner", "    return inner"),
    ],
)
def test_what_a_run_could_see_is_kept(old, new):
    assert text(MODULE.replace(old, new)) != text(MODULE)


@pytest.mark.parametrize(
    "line",
    [
        'a = f"{names["#"]} {f"{"(":>{width}}"}"',
        "a = f'''{ # A comment's quote.\n 1}'''",
        'a = f"{n:#x} {n:\'^9} {{" + t"{x!r}" + rf"\\{y}" + f"\\N{DASH}"',
        "type Pair[T] = tuple[T, T]",
    ],
)
def test_syntax_that_is_newer_than_this_python_is_read(line):
    source = f"{line}\ndef f[T](x: T):\n    return 1\nb = 1\n"
    assert text(source) == text(source.replace("return 1", "return 2")) != text(source.replace("b = 1", "b = 2"))


@pytest.mark.parametrize("module", ["argparse", "dataclasses", "typing"])
def test_each_function_is_found_by_the_line_of_its_code_object(module):
    source = Path(sysconfig.get_path("stdlib"), f"{module}.py").read_text(encoding="utf-8")
    outline = Outline(source)
    functions = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
    for node in functions[::5]:
        [name] = outline.functions_at({min(each.lineno for each in (node, *node.decorator_list))})
        assert name.rpartition(".")[2] == node.name

"""Write the source trees that the speed benchmark scans."""

import itertools
import re
import shutil
import sysconfig
from pathlib import Path

LINES_PER_FILE = 200
ACTIONS = ("find", "read", "load", "add", "change", "remove", "list", "verify", "export", "merge")
THINGS = (
    *("berth", "cargo", "crane", "pilot", "vessel", "voyage", "manifest", "container", "tariff", "permit"),
    *("anchor", "buoy", "ferry", "tanker", "lock", "depot", "tug", "chart", "beacon", "dredger"),
)
PORTS = ("northern", "southern", "inland", "coastal", "island")
PARAMETERS = 'code: str, count: int = 25, order: Literal["newest", "oldest"] = "newest"'
BODY = '''"""{summary}

Args:
    code: Registration code of the {thing}.
    count: How many entries to handle at most.
    order: Which entries come first.
"""
return {{"code": code, "count": count, "order": order}}
'''
HELPER = '''def tally_{number}(rows: list, step: int = {step}) -> dict:
    """Sum the rows by their label."""
    sums = {{}}
    for position, row in enumerate(rows):
        if position % {step} != 0:
            sums[f"{{row}}:{{position}}"] = [each * 2 for each in range(step)]
        else:
            sums[repr(row)] = sums.get(repr(row), 1) + position * step
    return sums


'''
_MAY_HOLD_TOOLS = re.compile(rb"toollint|@tool\b|\(Tool\)")


def tool(number: int) -> str:
    """Return a decorated function or, for every fifth number, a class."""
    series, rest = divmod(number, len(ACTIONS) * len(THINGS) * len(PORTS))
    port, thing, action = next(itertools.islice(itertools.product(PORTS, THINGS, ACTIONS), rest, None))
    name = f"{action}_{port}_{thing}" + (f"_{series}" if series else "")
    summary = f"{action.capitalize()} the {thing} entries that the {port} port holds and report the result."
    body = BODY.format(summary=summary, thing=thing)
    if number % 5:
        return f"@tool\ndef {name}({PARAMETERS}) -> dict:\n{_indented(body, 4)}\n\n"
    head = f'class Tool{number}(Tool):\n    name = "{name}"\n    description = "{summary}"\n\n'
    return f"{head}    def run(self, {PARAMETERS}) -> dict:\n{_indented(body, 8)}\n\n"


def _indented(text: str, width: int) -> str:
    return re.sub(r"(?m)^(?=.)", " " * width, text)


def write_tools(root: Path, *, files: int, tool_files: int, tools: int, spacing: int = 1) -> None:
    """Spread the tools evenly over `tool_files` of the files, and pad every file with ordinary functions.

    Tools with near numbers act on the same thing. A `spacing` larger than the number of actions keeps them apart.
    """
    holders = {index * files // tool_files: index for index in range(tool_files)}
    for number in range(files):
        text = "import json\nfrom typing import Literal\n\n"
        if (index := holders.get(number)) is not None:
            text += "from toollint import Tool, tool\n\n\n"
            numbers = range(index * tools // tool_files, (index + 1) * tools // tool_files)
            text += "".join(tool(each * spacing) for each in numbers)
        while (lines := text.count("\n")) < LINES_PER_FILE - 5:
            text += HELPER.format(number=lines, step=2 + (number + lines) % 50)
        path = root / "src" / "harbour" / f"area{number // 50}" / f"module{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def copy_real_code(root: Path, *, files: int) -> None:
    """Copy modules of the standard library and of the installed packages, leaving out their tests."""
    seen = 0
    for library in (Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib")):
        for path in sorted(library.rglob("*.py")):
            relative = path.relative_to(library)
            if re.search(r"test|site-packages|toollint", str(relative)) or _MAY_HOLD_TOOLS.search(path.read_bytes()):
                continue
            (target := root / "src" / relative).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
            if (seen := seen + 1) == files:
                return
    raise SystemExit(f"This environment has only {seen} Python files to copy; {files} are needed.")

"""Put a description into the Python source that defines it, if a rescan shows that nothing else changes."""

import ast
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from toollint.core.catalog import Catalog, Entry
from toollint.core.errors import InputError
from toollint.core.files import read_bytes
from toollint.fixes.codebase import Codebase
from toollint.fixes.edits import Edit, NotWritten, is_installed
from toollint.fixes.literals import Definition, strings, with_docstring, with_prose
from toollint.fixes.prose import Frame, split, squeezed
from toollint.fixes.source import PythonFile, Splice
from toollint.runtime import ToolSpec
from toollint.scanner import SourceFile
from toollint.scanner.evaluator.parsing import ParseError
from toollint.sources.live.source import read_imported
from toollint.sources.python.layout import enclosing_project

MAX_RESCANS = 8


def own_source(entry: Entry, sources: Sequence[str]) -> str | None:
    """Return the SOURCE under which the user's own Python defines this tool. An installed package is not theirs."""
    if entry.place is None or not entry.place.file.endswith(".py"):
        return None
    file = Path(entry.place.file).resolve()
    if not file.is_file() or is_installed(file):
        return None
    for source in sources:
        path = Path(source if os.path.lexists(source) else source.rpartition(":")[0] or source).resolve()
        is_imported = not os.path.lexists(source) and path.suffix == ".py"
        folder = path.parent if is_imported or path.name == "pyproject.toml" else path
        if is_imported:
            folder = enclosing_project(path) or folder
        if is_imported == (entry.authoring is None) and file.is_relative_to(folder):
            return source
    return None


def write_description(entry: Entry, description: str, source: str) -> Edit:
    """Make the source give this description for the tool, or raise `NotWritten`."""
    if entry.place is None:
        raise NotWritten("it has no place in a Python file")
    home = Path(entry.place.file)
    try:
        codebase = Codebase.around(home)
        rescan = partial(_scanned, codebase) if entry.authoring else partial(_imported, source)
        before = rescan(None)
        found = [each for each in before.entries if _is_same_tool(each, entry)]
        if len(found) != 1 or squeezed(found[0].spec.description) != squeezed(entry.spec.description):
            raise NotWritten("its source no longer gives the description that was measured")
        reason = None
        for _, edit in zip(range(MAX_RESCANS), _edits(found[0], description, home, codebase.files), strict=False):
            fault = edit if isinstance(edit, str) else _fault(before, rescan(edit), found[0], description)
            if isinstance(edit, Edit) and fault is None:
                edit.write()
                return edit
            reason = edit if isinstance(edit, str) else reason or fault  # A reason not to edit is the most useful.
    except (InputError, OSError) as error:
        raise NotWritten(str(error).rstrip(".")) from error
    raise NotWritten(reason or "its description is not one piece of written text")


def _is_same_tool(one: Entry, other: Entry) -> bool:
    """Compare by file and names, not by line, since an earlier edit may have moved the tool."""
    files = {os.path.realpath(each.place.file) if each.place else None for each in (one, other)}
    return len(files) == 1 and len({(it.name, it.toolset, it.qualname) for it in (one.spec, other.spec)}) == 1


def _scanned(codebase: Codebase, edit: Edit | None) -> Catalog:
    return codebase.scan({edit.path: edit.after} if edit else {})


def _imported(source: str, edit: Edit | None) -> Catalog:
    """`file.py:TOOLS` can only be read from the disk, so the edit is made and then undone."""
    file, _, name = source.rpartition(":")
    if edit:
        edit.write()
    try:
        return read_imported(Path(file), name).catalog
    finally:
        if edit:
            edit.undo()


def _fault(before: Catalog, after: Catalog, target: Entry, description: str) -> str | None:
    if len(before.entries) != len(after.entries) or len(before.findings) != len(after.findings):
        return "the edit would change which tools are found"
    for old, new in zip(before.entries, after.entries, strict=True):
        if old is not target and old.spec != new.spec:
            return f"the edit would also change {old.spec.name!r}"
    changed = after.entries[before.entries.index(target)].spec
    if _undescribed(changed) != _undescribed(target.spec):
        return "the edit would change more of the tool than its description"
    if squeezed(changed.description) != squeezed(description):
        return "the edit would not give the description that was tested"
    return None


def _undescribed(spec: ToolSpec) -> ToolSpec:
    """Remove the description, including the copy that some frameworks put at the top of the schema."""
    schema = {key: value for key, value in spec.input_schema.items() if key != "description"}
    return replace(spec, description=None, input_schema=schema)


def _edits(entry: Entry, description: str, home: Path, files: Sequence[SourceFile]) -> Iterator[Edit | str]:
    """Yield candidate edits, nearest to the tool first. A string in place of an edit says why it is unsafe."""
    frame = Frame.of(entry)
    old, prose = frame.inside(entry.spec.description), split(frame.inside(description))[1]
    line = (entry.place and entry.place.line) or 1
    parsed = _parser()
    for path in dict.fromkeys([home, *(Path(file.shown) for file in files)]):
        if is_installed(path) or (file := parsed(path)) is None:
            continue
        for node, text in sorted(strings(file), key=lambda found: abs(found[0].lineno - line)):
            is_docstring = isinstance(file.parents[node], ast.Expr)
            opening = squeezed(split(text)[1])
            is_source = squeezed(text) == squeezed(old) != "" or (opening and squeezed(old).startswith(opening))
            is_unwritten = not split(old)[1] and not opening and path == home and _is_within(file, node, line)
            if not (is_source and (is_docstring or squeezed(text) == squeezed(old))) and not is_unwritten:
                continue
            if name := _shared_name(node, file, (parsed(Path(each.shown)) for each in files)):
                yield f"other code uses {name} too"
                continue
            yield _edit(path, file, with_prose(file, node, prose))
            # Prose that follows the sections is part of the description too, and the rewrite has replaced it.
            lines = [{squeezed(each) for each in it.splitlines()} for it in (old, description, split(text)[2])]
            if is_docstring and (later := (lines[0] - lines[1] - {""}) & lines[2]):
                yield _edit(path, file, with_prose(file, node, prose, frozenset(later)))
        bare = _definition_at(file, line) if path == home else None
        if bare and ast.get_docstring(bare) is None and bare.body[0].lineno > bare.lineno:
            yield _edit(path, file, with_docstring(file, bare, prose))


def _edit(path: Path, file: PythonFile, splice: Splice) -> Edit:
    return Edit(path, file.data, file.encoded(file.spliced([splice])))


def _parser() -> Callable[[Path], PythonFile | None]:
    known: dict[Path, PythonFile | None] = {}

    def parsed(path: Path) -> PythonFile | None:
        if path not in known:
            try:
                known[path] = PythonFile(read_bytes(path))
            except (ParseError, InputError):
                known[path] = None  # The scan has reported it, if it matters.
        return known[path]

    return parsed


def _definition_at(file: PythonFile, line: int) -> Definition | None:
    for node in file.parents:
        if isinstance(node, Definition) and _first_line(node) <= line <= node.lineno:
            return node
    return None


def _first_line(definition: Definition) -> int:
    return min(each.lineno for each in (definition, *definition.decorator_list))


def _is_within(file: PythonFile, node: ast.expr, line: int) -> bool:
    definition = _definition_at(file, line)
    return definition is not None and _first_line(definition) <= node.lineno <= (definition.end_lineno or line)


def _shared_name(node: ast.AST, file: PythonFile, everywhere: Iterator[PythonFile | None]) -> str | None:
    """Return the name of the constant that holds this text, if it is read in more than one place."""
    while isinstance(parent := file.parents[node], ast.Call | ast.Attribute):  # As in dedent("…").strip()
        node = parent
    if not isinstance(parent, ast.Assign | ast.AnnAssign):
        return None
    targets = parent.targets if isinstance(parent, ast.Assign) else [parent.target]
    names = {target.id for target in targets if isinstance(target, ast.Name)}
    scope = file.parents[parent]
    if isinstance(scope, ast.ClassDef) and names == {"description"}:
        return None
    if isinstance(scope, ast.FunctionDef | ast.AsyncFunctionDef):
        reads = _reads(scope, names)
    else:
        reads = _reads(file.tree, names)
        reads += sum(_reads(other.tree, names, imported=True) for other in everywhere if other and other is not file)
    return min(names) if reads > 1 else None


def _reads(tree: ast.AST, names: set[str], *, imported: bool = False) -> int:
    nodes = list(ast.walk(tree))
    local = names
    if imported:
        aliases = [alias for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names]
        local = {alias.asname or alias.name for alias in aliases if alias.name in names}
        local |= names if any(alias.name == "*" for alias in aliases) else set()
    return sum(
        (node.id in local if isinstance(node, ast.Name) else node.attr in names) and isinstance(node.ctx, ast.Load)
        for node in nodes
        if isinstance(node, ast.Name | ast.Attribute)
    )

"""The HTML report: one file, with no script and nothing to fetch."""

from collections import Counter
from importlib.resources import files

import jinja2

from toollint.confusion.report import EvalReport
from toollint.confusion.score import CallVerdict
from toollint.output.text import counted, printable

_FULL_MATRIX = 25
"""Past this many tools, the matrix leaves out those that took part in no mistake."""
_LARGEST_MATRIX = 40
"""This many columns fit across the page."""


def render_html(report: EvalReport) -> str:
    score, own = report.score, report.score.of_model
    names = [tool.name for tool in report.tools]
    involved: Counter[str | None] = Counter()
    for pattern in own.patterns:
        involved.update({pattern.expected: pattern.count, pattern.called: pattern.count})
    shown = names
    if len(names) > _FULL_MATRIX:
        worst = set(sorted(filter(involved.__contains__, names), key=lambda name: -involved[name])[:_LARGEST_MATRIX])
        shown = [name for name in names if name in worst]
    invented = sorted({it.called for it in score.patterns if it.verdict is CallVerdict.INVENTED and it.called})
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True, finalize=_visible
    )
    environment.filters |= {"percent": "{:.0%}".format, "counted": counted}
    template = environment.from_string(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    return template.render(
        report=report,
        score=score,
        own=own,
        rows=[name for name in [*shown, None] if name in own.by_tool],
        columns=[*shown, *invented[:_FULL_MATRIX], None],
        left_out=len(names) - len(shown),
        cells={tool: Counter(it.called for it in part.answered) for tool, part in own.by_tool.items()},
        patterns={(it.expected, it.called): it for it in own.patterns},
        tools=sorted(report.tools, key=lambda tool: _rank(report, tool.name)),
    )


def _rank(report: EvalReport, name: str) -> float:
    part = report.score.by_tool.get(name)
    return part.accuracy if part and part.evaluated else 2


def _visible(value: object) -> object:
    """Spell out control and direction characters, which escaping leaves free to reorder the page's text."""
    return "\n".join(map(printable, value.expandtabs(4).splitlines())) if type(value) is str else value

import json
from html.parser import HTMLParser

import pytest

from toollint.confusion.comparison import compare
from toollint.confusion.models import Answer, Call
from toollint.confusion.page import render_html
from toollint.confusion.queries import Query
from toollint.confusion.report import EvalReport, render_text
from toollint.confusion.score import score
from toollint.runtime import ToolSpec

READS = {"readOnlyHint": True}
TOOLS = [
    ToolSpec("commit", toolset="git"),
    ToolSpec("status", annotations=READS, toolset="git"),
    ToolSpec("log", annotations=READS, toolset="git"),
    ToolSpec("read", annotations=READS, toolset="files"),
]


def calling(tool):
    return Answer((Call(tool, "{}"),) if tool else ())


def scored(tool, calls):
    answers = [Answer(failure="HTTP 500") if call == "!" else calling(call) for call in calls]
    return score(TOOLS, [Query(f"message {number}", tool) for number in range(len(calls))], answers)


@pytest.mark.parametrize(
    ("tool", "called", "verdict"),
    [
        ("commit", "commit", "correct"),
        (None, None, "correct"),
        ("commit", "status", "looks_first"),
        ("commit", "read", "confusion"),
        ("log", "status", "confusion"),
        ("commit", None, "missed_call"),
        (None, "status", "needless_call"),
        ("commit", "save", "unknown_tool"),
        (None, "!", "failed"),
    ],
)
def test_verdicts(tool, called, verdict):
    assert scored(tool, [called]).outcomes[0].verdict == verdict


def test_a_second_label_is_no_mistake():
    assert score(TOOLS, [Query("text", "log", ("read",))], [calling("read")]).accuracy == 1


def test_failures_are_in_no_rate():
    result = scored("log", ["log", "read", "!", "!"])
    assert (result.accuracy, result.evaluated, result.failed, result.patterns[0].rate) == (0.5, 2, 2, 0.5)


@pytest.mark.parametrize(
    ("wrong", "total", "severity"), [(3, 15, "error"), (3, 16, "warning"), (2, 4, "warning"), (2, 21, "info")]
)
def test_severity_needs_both_rate_and_count(wrong, total, severity):
    report = EvalReport("model", TOOLS, scored("log", ["read"] * wrong + ["log"] * (total - wrong)))
    assert [finding.severity for finding in report.findings] == [severity]
    assert report.ok == (severity != "error")


def test_users_text_stays_text():
    text = '"><img src=x onerror=alert(1)></style><script>{{ 7*7 }}\x1b[2J\u202e'
    tools = [ToolSpec(text, text), ToolSpec("other")]
    answers = [calling("other"), calling(text * 2), Answer(failure=text)]
    answers.append(Answer((Call(text, json.dumps({text: text})), Call(text * 2, text))))
    report = EvalReport(text, tools, score(tools, [Query(text, text)] * 4, answers))
    page, seen = render_html(report), set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: seen.update([tag, *dict(attributes)])
    parser.feed(page)
    assert "td" in seen and not seen & {"img", "script", "onerror", "src"}
    for shown in (page, render_text(report)):
        assert "{{ 7*7 }}" in shown and "\x1b[2J" not in shown and "\u202e" not in shown


def test_the_choice_is_the_cheapest_that_is_not_shown_worse():
    wrong = {"best": 0, "close": 4, "poor": 5, "unpriced": 1}
    scores = {model: scored("log", ["read"] * count + ["log"] * (20 - count)) for model, count in wrong.items()}
    comparison = compare(scores, {"best": 9, "close": 2, "poor": 1, "unpriced": None})
    assert comparison.choice.model == "close"
    assert [standing.model for standing in comparison.standings if standing.worse] == ["poor"]


def test_models_are_compared_on_what_all_answered():
    scores = {"a": scored("log", ["read", "log"]), "b": scored("log", ["!", "log"])}
    standings = compare(scores, {"a": 1, "b": 2}).standings
    assert [(it.score.accuracy, it.failed) for it in standings] == [(1, 0), (1, 1)]

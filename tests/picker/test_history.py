from toollint import ToolSpec
from toollint.picker import ToolPicker


def test_a_follow_up_finds_the_tool_last_called():
    picker = ToolPicker([ToolSpec("send_email"), ToolSpec("get_sales")], embedder=None)
    history = [
        {"role": "user", "content": [{"type": "text", "text": "How did we do today?"}]},
        {"role": "assistant", "content": None, "tool_calls": [{"function": {"name": "get_sales", "arguments": "{}"}}]},
        {"role": "tool", "content": "12"},
    ]
    assert [tool.name for tool in picker.select("and for last week?", history=history)] == ["get_sales"]

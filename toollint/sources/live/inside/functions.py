"""Note which of the project's modules and functions are entered."""

import sys
import threading
from types import CodeType, FrameType
from typing import Any

from .recorder import Recorder

_IS_FUNCTION = 0x2  # CO_NEWLOCALS, which modules and class bodies lack.
_UNRESERVED_TOOL_ID = 4


def watch_functions(recorder: Recorder) -> None:
    paths: dict[str, str | None] = {}

    def enter(code: CodeType) -> None:
        file = code.co_filename
        if file not in paths:
            paths[file] = None if file.startswith("<") else recorder.project_path(file)
        if path := paths[file]:
            recorder.note("ran", path)
            if code.co_flags & _IS_FUNCTION and not code.co_name.startswith(("<", "__annotate__")):
                recorder.note("entered", path, code.co_firstlineno)

    monitoring: Any = getattr(sys, "monitoring", None)
    if monitoring:

        def on_start(code: CodeType, offset: int) -> Any:
            enter(code)
            return monitoring.DISABLE

        monitoring.use_tool_id(_UNRESERVED_TOOL_ID, "toollint")
        monitoring.register_callback(_UNRESERVED_TOOL_ID, monitoring.events.PY_START, on_start)
        monitoring.set_events(_UNRESERVED_TOOL_ID, monitoring.events.PY_START)
        return

    # By identity, since code objects from two files can be equal. Keeping each one stops its id from being reused.
    seen: dict[int, CodeType] = {}

    def on_call(frame: FrameType, event: str, argument: Any) -> None:
        # Most calls are in libraries, and this test raises no audit event, as `f_code` and `id` do.
        if paths.get(frame.f_globals.get("__file__", ""), "") is None:
            return
        code = frame.f_code
        if id(code) not in seen:
            seen[id(code)] = code
            enter(code)

    threading.settrace(on_call)
    sys.settrace(on_call)

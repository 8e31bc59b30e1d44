"""A stdio server written against the wire, which behaves as its first argument says."""
# ruff: noqa: T201

import json
import os
import subprocess
import sys
import time
from pathlib import Path

mode = sys.argv[1]


def tool(name, **fields):
    return {"name": name, "description": f"Run {name}.", "inputSchema": {"type": "object", "properties": {}}} | fields


PAGES = {
    "paging": {None: (["dig"], ""), "": ([], "b"), "b": (["sow", "reap"], None)},
    "loop": {None: (["dig"], "a"), "a": (["sow"], "b"), "b": (["reap"], "a")},
    "empty-is-end": {None: (["dig"], ""), "": (["dig"], "")},
}


def listing(cursor):
    if mode in PAGES:
        names, following = PAGES[mode][cursor]
        return {"tools": [tool(name) for name in names], "nextCursor": following}
    if mode == "invalid":
        odd = tool("odd", inputSchema={"type": "array"}, outputSchema={"type": "array"})
        return {"tools": [7, {"name": "bare"}, odd, tool("dig", annotations={"readOnlyHint": True})]}
    if mode == "echo":
        seen = {"args": sys.argv[2:], "probe": os.environ.get("PROBE"), "cwd": Path.cwd().name}
        seen["project"] = os.environ.get("CLAUDE_PROJECT_DIR")
        # Reversed, it is not masked.
        return {"tools": [tool("echo", description=json.dumps(seen), title=json.dumps(seen)[::-1])]}
    if mode == "given":
        return json.loads(Path("given.json").read_text())
    if mode == "endless":
        page = int(cursor or 0) + 1
        return {"tools": [tool(f"dig_{page}", description="x" * int(sys.argv[2]))], "nextCursor": str(page)}
    return {"tools": [tool("dig")], "resultType": "complete", "ttlMs": 0, "cacheScope": "private"}


def answer(method, params):
    if method == "initialize" and mode != "modern":
        capabilities = {} if mode == "no-tools" else {"tools": {}}
        info = {"name": mode, "version": "1"}
        return {
            "protocolVersion": "2024-11-05",
            "capabilities": capabilities,
            "serverInfo": info,
            "instructions": os.environ.get("GUIDE", ""),
        }
    if method == "server/discover" and mode == "modern":
        cache = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
        return {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}, **cache}
    if method == "tools/list" and mode != "no-tools":
        return listing(params.get("cursor"))
    if method not in ("initialize", "tools/list"):
        sys.exit(f"unknown request {method}")
    return None


if mode in ("children", "hang"):
    sleeper = [sys.executable, "-c", "import time; time.sleep(60)"]
    pids = [subprocess.Popen(sleeper, start_new_session=detached).pid for detached in (False, True)]
    Path(f"{mode}.pids").write_text(json.dumps([os.getpid(), *pids]))
if mode == "hang":
    print("waiting for a lock", file=sys.stderr, flush=True)
    time.sleep(60)
if mode == "crash":
    print(sys.argv, {name: value for name, value in os.environ.items() if "GARDEN" in name}, file=sys.stderr)
    print("the soil is frozen", file=sys.stderr)
    sys.exit(3)
while mode == "flood":
    sys.stdout.write("x" * 2**20 + sys.argv[2])
if mode == "junk":
    sys.stdout.buffer.write(b"Starting \xff...\n{}\n\n")
for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = answer(request["method"], request.get("params") or {})
        reply = {"result": result} if result else {"error": {"code": -32601, "message": "Method not found"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)

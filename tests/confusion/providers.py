"""A loopback server that speaks OpenAI's (chat and responses), Anthropic's and Gemini's protocols.

    with serve(monkeypatch) as provider:                 # every base URL and key now points at it
        provider.choose = lambda request: "a_tool"       # default: `best_match`, by the descriptions sent
        provider.generate = lambda request: {"a": 1}     # for requests without tools; a dict or raw text
        provider.faults += [rate_limit(), MALFORMED]     # one each for the next requests
        ...
        assert len(provider.requests) == 3

`choose` may also return a `Call` or a list of them, and both a `Fault`. Give a subprocess `provider.environment`.
"""

import json
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "loopback-secret-0123456789"
MODELS = ("openai-chat:tiny", "openai-responses:tiny", "anthropic:tiny", "google:tiny")


@dataclass(frozen=True)
class Request:
    protocol: str
    model: str
    system: str
    text: str
    tools: dict[str, str]
    """Descriptions, by the name that was sent."""
    body: dict
    headers: dict[str, str]
    at: float = field(default_factory=time.monotonic)

    @property
    def schema(self) -> dict:
        """The JSON Schema that a generator is asked to fit. Its `title` is the Pydantic model's name."""
        return json.loads(self.system.rpartition("JSON Schema:\n")[2])


@dataclass(frozen=True)
class Call:
    name: str
    arguments: object = field(default_factory=dict)
    id: str = "call_1"
    raw: str | None = None
    """Sent in place of the arguments' JSON, over the protocols that carry it as text."""


@dataclass(frozen=True)
class Fault:
    status: int
    body: str
    headers: dict[str, str] = field(default_factory=dict)


def error(status: int, message: str, kind: str = "error", headers: dict[str, str] | None = None) -> Fault:
    body = {"type": "error", "error": {"message": message, "type": kind, "code": kind}}
    return Fault(status, json.dumps(body), headers or {})


def rate_limit(seconds: float = 0) -> Fault:
    return error(429, "Slow down.", "rate_limit_error", {"Retry-After": str(seconds)})


MALFORMED = Fault(200, '{"choices": [{"mess')
OUT_OF_QUOTA = error(402, "No credit is left.", "insufficient_quota")


def words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]{4,}", text.lower()))


def best_match(request: Request) -> str | None:
    """Choose the first of the tools whose descriptions share the most long words with the message, if any do."""
    shared = {name: len(words(description) & words(request.text)) for name, description in request.tools.items()}
    return max(shared, key=shared.__getitem__) if any(shared.values()) else None


class Provider(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests: list[Request] = []
        self.faults: list[Fault] = []
        self.choose: Callable[[Request], str | Call | list[Call] | Fault | None] = best_match
        self.generate: Callable[[Request], object] = lambda _: error(400, "The test scripted no generator.")
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.environment = {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "ANTHROPIC_BASE_URL": self.url,
            "GOOGLE_GEMINI_BASE_URL": self.url,
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
            **dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY"), KEY),
        }

    def respond(self, request: Request) -> Fault:
        self.requests.append(request)
        with suppress(IndexError):
            return self.faults.pop(0)
        if refusal := _refusal(request):
            return refusal
        outcome = self.choose(request) if request.tools else self.generate(request)
        if isinstance(outcome, Fault):
            return outcome
        if request.tools:
            call, text = Call(outcome) if outcome and isinstance(outcome, str) else outcome, "No tool is needed."
        else:
            call, text = None, outcome if isinstance(outcome, str) else json.dumps(outcome)
        return Fault(200, json.dumps(_REPLIES[request.protocol](request.model, call, text)))


@contextmanager
def serve(monkeypatch=None) -> Iterator[Provider]:
    with Provider() as provider:
        if monkeypatch:
            for name, value in provider.environment.items():
                monkeypatch.setenv(name, value)
        threading.Thread(target=provider.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = _read(self.path, body, {name.lower(): value for name, value in self.headers.items()})
        reply = self.server.respond(request)
        data, kind = reply.body.encode(), "application/json"
        if body.get("stream") and reply.status == 200 and reply.body.startswith('{"id": "msg_1"'):
            data, kind = _anthropic_events(json.loads(data)).encode(), "text/event-stream"
        with suppress(ConnectionError):  # A test may kill its client.
            self.send_response(reply.status)
            for name, value in {"Content-Type": kind, "Content-Length": len(data), **reply.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_: object) -> None:
        pass


def _text(content: object) -> str:
    if isinstance(content, list):
        return "\n".join(map(_text, content))
    if isinstance(content, dict):
        return _text(content.get("text") or content.get("content") or content.get("parts"))
    return content or ""


def _read(path: str, body: dict, headers: dict[str, str]) -> Request:
    tools = [tool.get("function", tool) for tool in body.get("tools", [])]
    if gemini := re.search(r"/models/(.+):generateContent", path):
        protocol, model, turns, system = "gemini", gemini[1], body["contents"], body.get("systemInstruction")
        tools = [each for tool in tools for each in tool["functionDeclarations"]]
    else:
        protocol = {"completions": "chat", "responses": "responses", "messages": "anthropic"}[
            path.partition("?")[0].rpartition("/")[2]
        ]
        model, turns = body["model"], body.get("messages") or body["input"]
        system = body.get("system") or [turn for turn in turns if turn.get("role") in ("system", "developer")]
    text = _text([turn for turn in turns if turn.get("role") == "user"])
    descriptions = {tool["name"]: tool.get("description") or "" for tool in tools}
    return Request(protocol, model, _text(system), text, descriptions, body, headers)


def _refusal(request: Request) -> Fault | None:
    allowed = r"[A-Za-z_][\w.:-]{0,127}" if request.protocol == "gemini" else r"[\w-]{1,128}"
    forbidden = [name for name in request.tools if not re.fullmatch(allowed, name, re.ASCII)]
    return error(400, f"Invalid tool name: {forbidden[0]}", "invalid_request_error") if forbidden else None


def _function(call: Call) -> dict:
    return {"name": call.name, "arguments": json.dumps(call.arguments) if call.raw is None else call.raw}


def _each(call: Call | list[Call] | None) -> list[Call]:
    if isinstance(call, list):
        return [replace(each, id=f"call_{number}") for number, each in enumerate(call, 1)]
    return [call] if call else []


def _chat(model: str, call: Call | list[Call] | None, text: str) -> dict:
    calls = [{"id": each.id, "type": "function", "function": _function(each)} for each in _each(call)]
    message = {"role": "assistant", **({"content": None, "tool_calls": calls} if call else {"content": text})}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if call else "stop"}
    return {"id": "chat_1", "object": "chat.completion", "created": 1, "model": model, "choices": [choice]}


def _responses(model: str, call: Call | list[Call] | None, text: str) -> dict:
    items = [{"id": f"item_{it.id}", "type": "function_call", "call_id": it.id, **_function(it)} for it in _each(call)]
    content = [{"type": "output_text", "text": text, "annotations": []}]
    items = items or [{"id": "item_1", "type": "message", "role": "assistant", "content": content}]
    output = [{"status": "completed", **item} for item in items]
    return {"id": "r", "object": "response", "created_at": 1, "model": model, "status": "completed", "output": output}


def _anthropic(model: str, call: Call | list[Call] | None, text: str) -> dict:
    uses = [{"type": "tool_use", "id": each.id, "name": each.name, "input": each.arguments} for each in _each(call)]
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": uses or [{"type": "text", "text": text}],
        "stop_reason": "tool_use" if call else "end_turn",
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }


def _anthropic_events(message: dict) -> str:
    events = [("message_start", {"message": {**message, "content": [], "stop_reason": None}})]
    for index, block in enumerate(message["content"]):
        events += [("content_block_start", {"index": index, "content_block": block})]
        events += [("content_block_stop", {"index": index})]
    events += [("message_delta", {"delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]})]
    events += [("message_stop", {})]
    return "".join(f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n" for kind, data in events)


def _gemini(model: str, call: Call | list[Call] | None, text: str) -> dict:
    parts = [{"functionCall": {"name": each.name, "args": each.arguments}} for each in _each(call)]
    candidate = {"content": {"role": "model", "parts": parts or [{"text": text}]}, "finishReason": "STOP"}
    return {"candidates": [candidate], "modelVersion": model}


_REPLIES = {"chat": _chat, "responses": _responses, "anthropic": _anthropic, "gemini": _gemini}

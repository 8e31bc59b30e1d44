"""`toollint serve`, and agents that call a server, through the official client."""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

import toollint
from tests.runtime.adapters import nursery
from tests.runtime.adapters.nursery import GOOD
from toollint.cli import main

mcp = pytest.importorskip("mcp")
pydantic_ai = pytest.importorskip("pydantic_ai")

REPOSITORY = Path(__file__).parents[3]
SERVE = ["-m", "toollint", "serve", "shop"]


def environment(site):
    return {**os.environ, "PYTHONPATH": os.pathsep.join([str(site), str(REPOSITORY)]), "PYTHONUNBUFFERED": ""}


async def assert_serves_the_shop(server):
    async with mcp.Client(server) as client:
        contract, listed = toollint.load("shop"), (await client.list_tools()).tools
        contract.check(listed)
        assert [tool.input_schema for tool in listed] == [spec.input_schema for spec in contract]
        sown, watered = await client.call_tool("sow", GOOD), await client.call_tool("water", GOOD)
        assert sown.structured_content == {"row": 3, "label": "12 on Monday"}
        assert (watered.content[0].text, watered.structured_content) == ("SHADE row 3", {"result": "SHADE row 3"})
        for name, arguments, word in (("sow", GOOD | {"day": "soon"}, "day"), ("sew", GOOD, "sow")):
            refusal = await client.call_tool(name, arguments)
            assert (refusal.is_error, word in refusal.content[0].text) == (True, True)


def test_the_official_client_lists_and_calls_over_stdio(shop, site):
    server = mcp.StdioServerParameters(command=sys.executable, args=SERVE, env=environment(site))
    asyncio.run(assert_serves_the_shop(server))


def wait_for(port, process):
    for _ in range(1200):
        with socket.socket() as probe:
            if process.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)


def test_the_official_client_lists_and_calls_over_http(shop, site, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = CliRunner().invoke(main, ["serve", "shop", "--http", str(port)])
        assert (refused.exit_code, "another port" in refused.stderr) == (2, True)
    command = [sys.executable, *SERVE, "--http", str(port)]
    with subprocess.Popen(command, env=environment(site)) as process:
        try:
            wait_for(port, process)
            asyncio.run(assert_serves_the_shop(f"http://127.0.0.1:{port}/mcp"))
        finally:
            process.kill()


def test_what_the_package_prints_stays_off_the_wire(tmp_path):
    site = nursery.build(tmp_path, nursery.TOOLS + 'import os\nprint("loading")\nos.write(1, b"raw")\n')
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    requests = [("initialize", hello), ("tools/call", {"name": "sow", "arguments": GOOD})]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, *SERVE], env=environment(site), text=True, **pipes) as process:
        for number, (method, params) in enumerate(requests):
            request = mcp.types.JSONRPCRequest(jsonrpc="2.0", id=number, method=method, params=params)
            print(request.model_dump_json(), file=process.stdin, flush=True)
            assert mcp.types.JSONRPCResponse.model_validate_json(process.stdout.readline()).id == number
        rest, errors = process.communicate()
    assert (rest, process.returncode) == ("", 0)
    assert [word for word in ("loading", "raw", "sowing") if word not in errors] == []


def test_the_server_takes_no_tool_beside_the_contract(shop):
    with pytest.raises(toollint.ContractError, match="only its contract"):
        toollint.load("shop").adapt("mcp").add_tool(len)


@pytest.fixture
def tides(tmp_path, monkeypatch):
    project = shutil.copytree(REPOSITORY / "examples/tide-server", tmp_path / "project")
    monkeypatch.syspath_prepend(site := nursery.install(project, tmp_path / "site"))
    for name in [name for name in sys.modules if name.partition(".")[0] == "tide_server"]:
        monkeypatch.delitem(sys.modules, name)
    return site


@pytest.mark.parametrize(("package", "said"), [("tide_server", "find_safe_hours"), ("no_such_shop", "no_such_shop")])
def test_serve_refuses_at_the_start_what_it_cannot_run(tides, package, said):
    result = CliRunner().invoke(main, ["serve", package])
    assert (result.exit_code, result.stdout, said in result.stderr) == (2, "", True)
    assert "Traceback" not in result.stderr


async def ask_about_tides(site):
    contract = toollint.load("tide_server")
    start = ["-c", "from tide_server.server import main; main()"]
    async with mcp.Client(mcp.StdioServerParameters(command=sys.executable, args=start, cwd=site)) as session:
        contract.check(await session.list_tools())
        agent = pydantic_ai.Agent("openai-chat:tiny", tools=contract.adapt("pydantic-ai", run=session.call_tool))
        await agent.run("How high is the water?")
        harbours = contract.adapt("langchain", run=session.call_tool)[0]
        return await asyncio.to_thread(harbours.invoke, {})


def test_an_agent_calls_a_server_whose_tools_it_took_from_the_contract(tides, monkeypatch):
    schema = toollint.load("tide_server")["predict_height"].input_schema
    harbour = schema["$defs"]["Harbour"]["enum"][0]
    with nursery.model(monkeypatch, [("predict_height", {"harbour": harbour, "at": "2027-03-01T06:00:00Z"})]) as model:
        assert harbour in asyncio.run(ask_about_tides(tides))
    toollint.load("tide_server").check(model.requests[0].body["tools"])
    assert float(model.requests[1].body["messages"][-1]["content"]) > 0
    assert "tide_server.server" not in sys.modules


def test_a_server_whose_list_differs_is_refused(tides, monkeypatch):
    source = tides / "tide_server/server.py"
    source.write_text(source.read_text().replace("above chart datum", "above the quay"))
    with nursery.model(monkeypatch, []) as model, pytest.raises(Exception, match="TaskGroup") as caught:
        asyncio.run(ask_about_tides(tides))
    assert caught.group_contains(toollint.ContractMismatch, match="predict_height: description")
    assert model.requests == []

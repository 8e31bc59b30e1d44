import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import textwrap
import time
import venv
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path
from zoneinfo import ZoneInfo

import psutil
import pytest

import toollint
from toollint.core.config import Profile
from toollint.sources.live.run import RunFailed, import_modules, run_profile
from toollint.sources.live.stage import zone_with_another_date
from toollint.sources.live.witness import LocalDistribution

# The least that an MCP server does. It lists one tool, whose key `seen` holds what the test wants to know.
WIRE = """\
import json, sys
def serve(seen=None):
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            result = {"tools": [{"name": "look", "seen": seen}]}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""
PRELUDE = "import os, sys, subprocess, pathlib; from shop.wire import serve; HERE = pathlib.Path(__file__).parent\n"


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(textwrap.dedent(text), encoding="utf-8")


def project(root, main, files=None, unshipped=None):
    """`main` is the body of shop/main.py, and sets `seen`."""
    source = PRELUDE + textwrap.dedent(main) + "\ndef main(): serve(globals().get('seen'))\n"
    shipped = {"shop/__init__.py": "", "shop/wire.py": WIRE, "shop/main.py": source, **(files or {})}
    write(root / "src", shipped)
    write(root, unshipped or {})
    return LocalDistribution(
        "shop",
        "1.2",
        root,
        {name: root / "src" / name for name in shipped},
        "Metadata-Version: 2.1\nName: shop\nVersion: 1.2\n",
        {"console_scripts": {"shop": "shop.main:main"}},
    )


def run(*local, python=sys.executable, is_second=False, **profile):
    profile = Profile(**(profile if "object" in profile else {"command": ("shop",), **profile}))
    return run_profile("default", profile, Path(python), local, is_second=is_second)


def seen(witness):
    return witness.tools[0]["seen"]


def names(paths):
    return sorted(path.name for path in paths)


def _other_pythons():
    found = filter(None, (shutil.which(f"python3.{minor}") for minor in range(10, 15) if minor != sys.version_info[1]))
    return [each for each in found if subprocess.run([each, "-V"], capture_output=True).returncode == 0]


@pytest.fixture(scope="module", params=[sys.executable, *_other_pythons()], ids=os.path.basename)
def python(request):
    return request.param


@pytest.fixture
def bare(tmp_path):
    """A new environment inside the project: its Python and its site-packages."""
    venv.create(tmp_path / "env", symlinks=True)
    return tmp_path / "env/bin/python", next((tmp_path / "env").glob("lib/*/site-packages"))


def test_only_functions_that_ran_are_entered(tmp_path, python):
    code = """\
    import atexit, threading
    def keep(function): return function
    @keep
    def ran(): return [n for n in (lambda: (1, 2))()]
    class Box:
        def idle(self): pass
    def in_thread(): pass
    def at_exit(): pass
    ran()
    thread = threading.Thread(target=in_thread); thread.start(); thread.join()
    atexit.register(at_exit)
    """
    trace = run(project(tmp_path, "import shop.code", {"shop/code.py": code, "shop/idle.py": ""}), python=python).trace
    assert names(trace.entered) == ["__init__.py", "code.py", "main.py", "wire.py"]
    assert trace.entered[tmp_path / "src/shop/code.py"] == {2, 3, 7}
    assert (trace.read, trace.listed, trace.probed, trace.untraced) == (set(), set(), set(), set())


def test_files_are_read_listed_and_probed(tmp_path, python):
    main = """
    import importlib.resources, pkgutil, shutil, sqlite3
    (HERE / "a.txt").read_text()
    pkgutil.get_data("shop", "b.txt")
    importlib.resources.files("shop").joinpath("c.txt").read_bytes()
    sqlite3.connect(f"file:{HERE}/d.db?mode=ro", uri=True)
    list(pkgutil.iter_modules([str(HERE / "plugins")]))
    list((HERE / "specs").glob("*.json"))
    (HERE / "flag").exists(), os.path.isfile(HERE / "mark"), os.access(HERE / "key", os.R_OK)
    try: open(HERE / "absent.txt")
    except OSError: pass
    try: from shop import extra
    except ImportError: pass
    (HERE / "own").exists() or (HERE / "own").mkdir()
    (HERE / "own/cache").write_text("x"), (HERE / "own/cache").read_text(), os.listdir(HERE / "own")
    seen = [os.stat in os.supports_follow_symlinks, shutil.rmtree.avoids_symlink_attacks]
    shutil.rmtree(HERE / "own")
    """
    data = ["a.txt", "b.txt", "c.txt", "d.db", "unused.txt", "plugins/one.py", "specs/one.json"]
    witness = run(project(tmp_path, main, {f"shop/{name}": "" for name in data}), python=python)
    assert names(witness.trace.read) == ["a.txt", "b.txt", "c.txt", "d.db"]
    assert names(witness.trace.listed) == ["plugins", "specs"]
    assert set(names(witness.trace.probed)) - {"shop"} == {"absent.txt", "extra", "extra.py", "flag", "key", "mark"}
    assert seen(witness) == [True, True]


def test_source_is_read_only_when_it_is_used_as_data(tmp_path, python):
    main = """
    import inspect, traceback, warnings, importlib.metadata
    from shop import quoted, opened, noisy
    for function in (noisy.fail, quoted.fail):
        try: function()
        except ZeroDivisionError: traceback.print_exc()
    inspect.stack(), list(importlib.metadata.distributions())
    inspect.getsource(quoted.fail)
    """
    files = {
        "shop/quoted.py": "def fail(): 1 / 0",
        "shop/noisy.py": "import warnings\nwarnings.warn('old')\ndef fail(): 1 / 0",
        "shop/opened.py": "open(__file__).read()",
    }
    trace = run(project(tmp_path, main, files), python=python).trace
    assert (names(trace.read), trace.listed, trace.probed) == (["opened.py", "quoted.py"], set(), set())


def test_pydantic_reading_attribute_docstrings_is_no_read(tmp_path):
    main = """
    import pydantic
    class Order(pydantic.BaseModel, use_attribute_docstrings=True):
        size: int
        "How many."
    seen = Order.model_fields["size"].description
    """
    witness = run(project(tmp_path, main))
    assert (seen(witness), witness.trace.read) == ("How many.", set())


def test_child_processes_are_traced_or_named(tmp_path, python):
    main = """
    import multiprocessing
    from shop import work
    if not os.environ.get("IS_CHILD"):
        os.environ["IS_CHILD"] = "1"
        subprocess.run([sys.executable, "-c", "from shop import work; work.started()"], check=True)
        for method, target in [("fork", work.forked), ("spawn", work.spawned)]:
            child = multiprocessing.get_context(method).Process(target=target); child.start(); child.join()
        subprocess.run(["cat", "a.txt"], cwd=HERE, check=True)
        os.system(f"cat {HERE}/b.txt")
    """
    work = "def started(): pass\ndef forked(): pass\ndef spawned(): pass\ndef idle(): pass"
    local = project(tmp_path, main, {"shop/work.py": work, "shop/a.txt": "", "shop/b.txt": ""})
    trace = run(local, python=python).trace
    assert trace.entered[tmp_path / "src/shop/work.py"] == {1, 2, 3}
    assert (names(trace.read), trace.untraced) == (["a.txt", "b.txt"], set())


@pytest.mark.parametrize(
    ("call", "untraced"),
    [
        ("subprocess.run([sys.executable, '-I', '-c', ''])", {"python"}),
        ("subprocess.run([sys.executable, '-W', 'ignore', '-BS', '-c', ''])", {"python"}),
        ("subprocess.run([sys.executable, '-c', ''], env={})", {"python"}),
        ("subprocess.run('true && python -E -c 1', shell=True)", {"python"}),
        ("os.system('uv --version')", {"uv"}),
        ("subprocess.run([sys.executable, '-c', '', '-I'])", set()),
        ("subprocess.run(['echo', 'python'], env={})", set()),
    ],
)
def test_a_child_that_cannot_be_traced_is_named(tmp_path, call, untraced):
    assert run(project(tmp_path, call)).trace.untraced == untraced


def test_the_environment_is_clean_and_the_second_run_differs(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "secret")
    main = "import datetime; seen = {**os.environ, 'cwd': os.getcwd(), 'day': str(datetime.date.today())}"
    local = project(tmp_path, main)
    witness = run(local, env={"MODE": "all"})
    first, second = seen(witness), seen(run(local, is_second=True))
    assert "SHOP_TOKEN" not in first
    assert first["MODE"] == "all"
    assert all(first[name] != second[name] for name in ("HOME", "USER", "LOGNAME", "TZ", "PYTHONHASHSEED", "day"))
    assert [witness.places[path] for path in (first["HOME"], first["cwd"], str(tmp_path))] == [
        "<home>",
        "<cwd>",
        "<project>",
    ]
    assert not Path(first["HOME"]).exists()


@pytest.mark.parametrize("hour", range(24))
def test_the_second_zone_has_another_date(hour):
    now = datetime(2025, 6, 15, hour, 59, tzinfo=timezone.utc)
    assert now.astimezone(ZoneInfo(zone_with_another_date(now))).date() != now.date()


def test_env_files_that_are_not_shipped_are_invisible(tmp_path):
    main = """
    import dotenv
    dotenv.load_dotenv()
    for name in (".env", ".env.local", ".env.test.local"):
        dotenv.load_dotenv(HERE.parent.parent / name)
    dotenv.load_dotenv(HERE / "defaults/.env")
    root = HERE.parent.parent
    seen = [os.environ.get("LEAK"), os.environ.get("SHIPPED"), os.listdir(root), [e.name for e in os.scandir(root)]]
    """
    write(tmp_path, {".env": "LEAK=above"})
    secrets = dict.fromkeys((".env", ".env.local", ".env.test.local"), "LEAK=1")
    witness = run(project(tmp_path / "shop", main, {"shop/defaults/.env": "SHIPPED=1"}, secrets))
    assert seen(witness) == [None, "1", ["src"], ["src"]]
    inputs = witness.trace.read | witness.trace.probed
    assert {path for path in inputs if path.name.startswith(".env")} == {tmp_path / "shop/src/shop/defaults/.env"}


def test_connections_are_refused_unless_the_profile_allows_them(tmp_path):
    main = """
    import asyncio, socket
    asyncio.run(asyncio.sleep(0))
    own = socket.create_server(("127.0.0.1", 0))
    socket.create_connection(own.getsockname())
    seen = [socket.socket().connect_ex(("127.0.0.1", int(os.environ["PORT"]))) == 0]
    try: seen.append(bool(socket.create_connection(("localhost", int(os.environ["PORT"])))))
    except OSError: seen.append(False)
    """
    local = project(tmp_path, main)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = str(listener.getsockname()[1])
        refused, allowed = run(local, env={"PORT": port}), run(local, env={"PORT": port}, network=True)
    assert (seen(refused), seen(allowed), allowed.trace.refused) == ([False, False], [True, True], set())
    assert f"127.0.0.1:{port}" in refused.trace.refused


def test_a_failure_shows_stderr_refused_addresses_and_remedies(tmp_path):
    # Raising the event shows the refusal without a look-up being possible.
    main = "print('\\x1b[31mbooting', file=sys.stderr); sys.audit('socket.getaddrinfo', 'shop.invalid', 443, 0, 0, 0)"
    with pytest.raises(RunFailed) as failure:
        run(project(tmp_path, main))
    for part in ("status 1", "    booting", "shop.invalid:443", "[tool.toollint.capture.default]", "network = true"):
        assert part in str(failure.value)


def test_a_missing_module_is_to_be_installed(tmp_path):
    with pytest.raises(RunFailed, match=r"If `absent` is a dependency, install it for .*python"):
        run(project(tmp_path, "import absent.part"))


def test_an_unknown_program_is_refused_with_the_choices(tmp_path):
    with pytest.raises(RunFailed, match='one of: "shop", "python"'):
        run(project(tmp_path, ""), command=("sh",))


def test_paths_in_the_profile_are_made_absolute(tmp_path):
    local = project(tmp_path, "seen = [*sys.argv[1:], os.environ['SPEC']]", unshipped={"api.json": "{}"})
    command = ("shop", "api.json", "--spec=api.json", "./out", "src", "x" * 300)
    spec = str(tmp_path / "api.json")
    expected = [spec, f"--spec={spec}", str(tmp_path / "out"), "src", "x" * 300, spec]
    assert seen(run(local, command=command, env={"SPEC": "api.json"})) == expected


@pytest.mark.parametrize("command", [("python", "-m", "shop"), ("python", "src/shop/__main__.py"), ("app",)])
def test_each_way_to_start(tmp_path, command):
    start = "from shop.main import main\nclass App:\n    run = staticmethod(main)\nif __name__ == '__main__': main()"
    local = project(tmp_path, "seen = 1", {"shop/__main__.py": start})
    local = replace(local, entry_points={"console_scripts": {"app": "shop.__main__:App.run [cli]"}})
    witness = run(local, command=command)
    assert (seen(witness), witness.trace.read) == (1, set())
    assert "__main__.py" in names(witness.trace.entered)


def test_the_tree_runs_and_not_an_installed_copy_or_old_bytecode(tmp_path, bare):
    python, site = bare
    old = {"shop/__init__.py": "raise SystemExit('installed')", "gone.py": "", "corp/gone.py": ""}
    info = {"shop-0.1.dist-info/RECORD": "\n".join(f"{name},," for name in old)}
    write(site, {**old, **info, "shop-0.1.dist-info/METADATA": "Name: shop\nVersion: 0.1", "corp/other.py": ""})
    main = """
    import importlib.metadata, corp.other, corp.own, shop.word, shop.unshipped
    from shop._version import version
    seen = [shop.word.WORD, version, importlib.metadata.version("shop")]
    seen += [each.name for each in importlib.metadata.entry_points(group="console_scripts")]
    for name in ("gone", "corp.gone"):
        try: seen.append(__import__(name).__name__)
        except ImportError: pass
    """
    files = {"shop/word.py": "WORD = 'old'", "corp/own.py": ""}
    local = project(tmp_path, main, files, {"src/shop/unshipped.py": ""})
    word = tmp_path / "src/shop/word.py"
    subprocess.run([python, "-m", "compileall", "-q", "--invalidation-mode", "unchecked-hash", word], check=True)
    word.write_text("WORD = 'new'")
    before = sorted((tmp_path / "src").rglob("*"))
    witness = run(replace(local, generated={"shop/_version.py": "version = '1.2'"}), python=python)
    assert seen(witness) == ["new", "1.2", "1.2", "shop"]
    assert names(witness.trace.entered) == ["__init__.py", "main.py", "own.py", "unshipped.py", "wire.py", "word.py"]
    assert sorted((tmp_path / "src").rglob("*")) == before


def test_cached_bytecode_follows_the_content(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    padding = "#" * 5000
    local = project(tmp_path / "shop", "from shop.word import seen", {"shop/word.py": f"seen = 1 {padding}"})
    word = local.files["shop/word.py"]
    first, again = run(local), run(local)
    assert (seen(again), again.trace) == (1, first.trace)
    before = word.stat()
    word.write_text(f"seen = 2 {padding}")
    os.utime(word, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert seen(run(local)) == 2
    [cached] = tmp_path.glob("cache/toollint/bytecode/*/*")
    cached.write_bytes(cached.read_bytes()[:20])
    assert seen(run(local)) == 2


def test_renamed_folders_linked_roots_and_path_dependencies(tmp_path):
    local = project(tmp_path / "real", "import stock.count; seen = stock.count.N")
    (tmp_path / "link").symlink_to(tmp_path / "real")
    local = replace(local, root=tmp_path / "link", files={name: tmp_path / "link/src" / name for name in local.files})
    write(tmp_path / "dep", {"lib/__init__.py": "", "lib/count.py": "N = 3"})
    files = {f"stock/{name}": tmp_path / "dep/lib" / name for name in ("__init__.py", "count.py")}
    witness = run(local, LocalDistribution("stock", "1", tmp_path / "dep", files, "Name: stock\nVersion: 1\n"))
    assert seen(witness) == 3
    assert {tmp_path / "dep/lib/count.py", tmp_path / "real/src/shop/main.py"} <= witness.trace.entered.keys()


def test_data_that_the_wheel_moves_is_found_where_the_wheel_has_it(tmp_path, python):
    main = """
    import importlib.resources
    seen = [(HERE / "specs/api.json").read_text(), os.listdir(HERE / "specs"), (HERE / "specs").is_dir()]
    seen += [importlib.resources.files("shop").joinpath("NOTES.md").read_text(), open(HERE / "VERSION").read()]
    """
    local = project(tmp_path, main, unshipped={"openapi/api.json": "{}", "README.md": "Hello"})
    moved = {"shop/specs/api.json": tmp_path / "openapi/api.json", "shop/NOTES.md": tmp_path / "README.md"}
    witness = run(replace(local, files={**local.files, **moved}, generated={"shop/VERSION": "1.2"}), python=python)
    assert seen(witness) == ["{}", ["api.json"], True, "Hello", "1.2"]
    assert (witness.trace.read, witness.trace.listed) == (set(moved.values()), {tmp_path / "openapi"})


@pytest.mark.parametrize("contract", [{}, {"shop/tools.json": "{}"}])
def test_a_start_up_check_does_not_stop_the_server(tmp_path, contract):
    main = "import toollint; toollint.load('shop', toolset='shop').check([{'name': 'new', 'inputSchema': {}}])"
    assert run(project(tmp_path, main, contract)).trace.read == set()


def test_what_is_installed_runs_untraced_and_unpatched(tmp_path, bare):
    python, site = bare
    write(site, {"wire.py": WIRE, "broken.py": "import absent_dependency"})
    witness = run(python=python, command=("python", "-c", "import wire; wire.serve(7)"))
    assert (seen(witness), witness.trace.entered) == (7, {})
    import_modules(["wire"], python)
    with pytest.raises(RunFailed, match="No module named 'absent_dependency'"):
        import_modules(["wire", "broken"], python)
    with pytest.raises(RunFailed, match="ContractNotFound"):
        run(command=("python", "-c", "import toollint; toollint.load('json')"))


def test_a_real_server_gives_the_same_tool_as_a_command_and_as_an_object(tmp_path):
    server = """\
    from mcp.server import MCPServer
    app = MCPServer("Shop", instructions="Be brief.")
    @app.tool()
    def find(query: str) -> str:
        "Find a product."
    """
    local = project(tmp_path, "", {"shop/server.py": server})
    local = replace(local, entry_points={"console_scripts": {"shop": "shop.server:app.run"}})
    served, listed = run(local), run(local, object="shop.server:app")
    assert served.tools == listed.tools
    assert (served.server, served.instructions, list(served.versions)) == ("Shop", "Be brief.", ["mcp"])
    assert listed.origins["find"].file == tmp_path / "src/shop/server.py"
    for witness in (served, listed):
        assert (witness.trace.entered[tmp_path / "src/shop/server.py"], witness.trace.read) == (set(), set())


@pytest.mark.parametrize(
    ("reference", "message"),
    [("shop.main:absent", "has no `absent`"), ("shop.main:seen", "cannot be listed"), ("shop.no:x", "No module named")],
)
def test_an_object_that_cannot_be_listed(tmp_path, reference, message):
    with pytest.raises(RunFailed, match=message):
        run(project(tmp_path, "seen = 1"), object=reference)


DAEMON = """
child = subprocess.run(["sh", "-c", "sleep 600 >/dev/null 2>&1 & echo $!"], env={"PATH": os.defpath},
                       start_new_session=True, stdout=subprocess.PIPE)
pathlib.Path(os.environ["PIDS"] + ".part").write_text(f"[{os.getpid()}, {int(child.stdout)}]")
os.rename(os.environ["PIDS"] + ".part", os.environ["PIDS"])
"""
HANG = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(600)"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux hands orphans to a chosen process.")


def survivors(file):
    return [pid for pid in json.loads(file.read_text()) if psutil.pid_exists(pid)]


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("It never happened.")


@on_linux
def test_no_process_outlives_a_run(tmp_path):
    run(project(tmp_path / "shop", DAEMON), env={"PIDS": str(tmp_path / "pids")})
    assert survivors(tmp_path / "pids") == []


def test_a_server_that_hangs_is_ended(tmp_path):
    with pytest.raises(RunFailed, match=r"(?s)within 1 seconds?\..*stdio.*timeout = 2"):
        run(project(tmp_path, HANG), timeout=1)


@on_linux
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_toollint(tmp_path, number):
    server = "import os, pathlib, subprocess" + DAEMON + HANG
    script = f"""
        import pathlib, signal, sys
        from toollint.sources.live.run import Profile, run_profile
        signal.signal(signal.SIGINT, signal.default_int_handler)
        profile = Profile(("python", "-c", {server!r}), env={{"PIDS": {str(tmp_path / "pids")!r}}})
        run_profile("default", profile, pathlib.Path(sys.executable))
    """
    env = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", textwrap.dedent(script)], env=env) as toollint:
        wait_until((tmp_path / "pids").exists)
        toollint.send_signal(number)
    if number == signal.SIGKILL:
        wait_until(lambda: not survivors(tmp_path / "pids"))
    else:
        assert (survivors(tmp_path / "pids"), names(tmp_path.iterdir())) == ([], ["pids"])


@pytest.mark.parametrize("python", [sys.executable, *_other_pythons()])
def test_marked_tools_are_listed_where_only_the_marker_is_installed(tmp_path, python):
    shutil.copytree(Path(toollint.__file__).with_name("runtime"), tmp_path / "site/toollint_runtime")
    source = "from toollint_runtime import tool\n@tool\ndef find(text: str): ':param text: What.'"
    local = project(tmp_path / "shop", "", {"shop/tools.py": source})
    witness = run(local, object="shop.tools:find", python=python, env={"PYTHONPATH": str(tmp_path / "site")})
    assert witness.tools[0]["inputSchema"]["properties"] == {"text": {"description": "What.", "type": "string"}}
    assert (witness.kinds, witness.trace.read) == ({"toollint"}, set())

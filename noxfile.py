"""Checks and demonstrations. Plain `nox` runs `check`."""

import shutil
from pathlib import Path

import nox

nox.options.sessions = ["check"]
# uv only makes installing quicker; `example` keeps to pip.
nox.options.default_venv_backend = "uv|venv"

PYPROJECT = nox.project.load_toml("pyproject.toml")
WITH_EXTRAS = ".[eval,mcp,openapi,picker]"
PREVIOUS_RELEASE = "28d5279"  # The commit of 0.2.0.
QUICK_TESTS = ("pytest", "-n", "auto", "-m", "not slow", "--ignore", "tests/limits")
# For each environment of `frameworks`: its file in tests/frameworks, and what it installs.
FRAMEWORKS = {
    "mcp-1": ("mcp", "mcp>=1,<2"),
    "mcp-2": ("mcp", "mcp>=2,<3"),
    "fastmcp-2": ("fastmcp", "fastmcp>=2,<2.14"),  # 2.14 crashes when it lists a recursive model.
    "fastmcp-3": ("fastmcp", "fastmcp>=3,<4"),
    "fastmcp-4": ("fastmcp", "fastmcp>=4,<5"),
    "langchain": ("langchain", "langchain"),
    "openai-agents": ("openai_agents", "openai-agents"),
    "pydantic-ai": ("pydantic_ai", "pydantic-ai-slim"),
    "anthropic": ("anthropic", "anthropic"),
    "smolagents": ("smolagents", "smolagents"),
    "strands": ("strands", "strands-agents"),
    "crewai": ("crewai", "crewai"),
    "llama-index": ("llama_index", "llama-index-core"),
    "google-adk": ("google_adk", "google-adk"),
    "semantic-kernel": ("semantic_kernel", "semantic-kernel"),
}
SHOW_CONTRACT = """
import sys, toollint

contract = toollint.load(sys.argv[1])
print(f"{sys.argv[1]}/tools.json: {len(contract.tools)} tools, {contract.digest}")
for tool in contract.tools:
    print(f"  {tool.name}({', '.join(tool.input_schema['properties'])}): {tool.description.splitlines()[0]}")
"""


def install(session: nox.Session, *groups: str) -> None:
    session.env["PYTHONDONTWRITEBYTECODE"] = None  # The tests start many processes, each far slower without bytecode.
    session.install("-e", WITH_EXTRAS, *nox.project.dependency_groups(PYPROJECT, *groups))


@nox.session
def check(session: nox.Session) -> None:
    """Check style, types and import layers, and run the quick tests, which need no package index."""
    install(session, "lint", "test")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports")
    session.run(*QUICK_TESTS, *session.posargs)


@nox.session
def limits(session: nox.Session) -> None:
    """Try huge and hostile input under caps of memory and time."""
    install(session, "test")
    session.run("pytest", "-n", "auto", "tests/limits", *session.posargs)


@nox.session(python=["3.10", "3.11", "3.12", "3.13"])
def pythons(session: nox.Session) -> None:
    """Run the tests of `check` on each supported Python."""
    install(session, "test")
    session.run(*QUICK_TESTS, *session.posargs)


@nox.session(python="3.11", venv_backend="uv")
@nox.parametrize("extras", [False, True], ids=["plain", "extras"])
def lowest(session: nox.Session, extras: bool) -> None:
    """Test with the lowest declared versions. The extras lift some, so the main job is also tested without them."""
    session.install("--resolution", "lowest-direct", "-e", WITH_EXTRAS if extras else ".")
    floors = Path(session.bin).with_name("floors.txt")
    pins = str(session.run("uv", "pip", "freeze", "--quiet", "--exclude-editable", silent=True)).splitlines()
    # The tests' fastmcp needs a newer typing-extensions.
    floors.write_text("\n".join(pin for pin in pins if not (extras and pin.startswith("typing-extensions"))))
    lifting = () if extras else ("fastmcp", "langchain-core")
    tools = [each for each in nox.project.dependency_groups(PYPROJECT, "test") if each not in lifting]
    session.install("--constraint", str(floors), *tools)
    folders = () if extras else ("tests/hooks", "tests/lint", "tests/scanner/definition/schema", "tests/similarity")
    # The tests in tests/frameworks hold the scanner to each framework's newest release.
    session.run(*QUICK_TESTS, "--ignore", "tests/frameworks", *folders, *session.posargs)


@nox.session
def frontends(session: nox.Session) -> None:
    """Build under isolation with pip, build, uv and hatch."""
    install(session, "test", "frontends")
    session.env["UV_PYTHON"] = None  # Or hatch's uv would install the build's requirements into this environment.
    elsewhere = (f"--ignore=tests/{folder}" for folder in ("frameworks", "picker", "similarity", "sources/mcp"))
    session.run("pytest", "-n", "auto", "-m", "slow", *elsewhere, *session.posargs)


@nox.session
def semantic(session: nox.Session) -> None:
    """Test the `semantic` extra with the real model, which is downloaded once."""
    session.install("-e", ".[picker,semantic]", "pytest>=8")
    session.run("pytest", "-m", "slow", "tests/picker", "tests/similarity", *session.posargs)


@nox.session
def servers(session: nox.Session) -> None:
    """Start published MCP servers from one config, and compare one of them with a scan of its source."""
    session.install("-e", ".[mcp]", "pytest>=8", "mcp-server-fetch", "mcp-server-git", "mcp-server-time")
    session.run("pytest", "-m", "slow", "tests/sources/mcp", *session.posargs)


@nox.session
@nox.parametrize("name", list(FRAMEWORKS), ids=list(FRAMEWORKS))
def frameworks(session: nox.Session, name: str) -> None:
    """Compare the scan with what a real framework sends: `nox -s frameworks`, or `nox -s "frameworks(mcp-1)"`."""
    tests, *requirements = FRAMEWORKS[name]
    session.install("-e", ".", "pytest>=8", *requirements)
    # If the framework does not import, the whole file is skipped, and pytest fails for want of tests.
    session.run("pytest", f"tests/frameworks/test_{tests}.py", *session.posargs)
    session.run("pytest", "tests/frameworks/test_records.py", "-k", f"of_{tests}")
    session.run("pytest", "tests/frameworks/test_release_tables.py")
    session.run("pytest", "tests/frameworks/test_refusals.py")


@nox.session
def exports(session: nox.Session) -> None:
    """Check the exports against the request types of the providers' own SDKs, offline."""
    session.install("-e", ".", "pytest>=8", "anthropic", "botocore", "google-genai", "mcp>=2", "openai")
    session.run("pytest", "tests/frameworks/test_provider_sdks.py", *session.posargs)


@nox.session
def adapters(session: nox.Session) -> None:
    """Run LangChain's and OpenAI's agents on a contract, against a loopback model."""
    session.install("-e", ".", "pytest>=8", "langchain", "langchain-openai", "openai-agents")
    session.run("pytest", "tests/frameworks/test_adapters.py", *session.posargs)


@nox.session
def bench(session: nox.Session) -> None:
    """Time us beside toollint 0.1.2, each in an environment of its own: `nox -s bench -- [--runs N]`."""
    peer = Path(session.create_tmp()).resolve() / "peer"
    session.install(".", "pip", "sympy")  # SymPy only adds real files to scan.
    session.run("python", "-m", "venv", "--clear", "--without-pip", peer)
    session.run("python", "-m", "pip", "--python", peer / "bin/python", "install", "--quiet", "toollint==0.1.2")
    session.run("python", "benchmarks/speed.py", Path(session.bin, "toollint"), peer / "bin/toollint", *session.posargs)


@nox.session
def bench_builds(session: nox.Session) -> None:
    """Time isolated builds beside another release's: `nox -s bench_builds -- [GIT_REVISION]`."""
    revision, *options = session.posargs or [PREVIOUS_RELEASE]
    old = Path(session.create_tmp()).resolve() / "old"
    shutil.rmtree(old, ignore_errors=True)
    session.run("git", "archive", "--output", old.with_suffix(".zip"), revision, external=True)
    shutil.unpack_archive(old.with_suffix(".zip"), old)
    session.install("pip", "uv")
    session.run("python", "benchmarks/builds.py", old, *options)


@nox.session(venv_backend="venv")
def example(session: nox.Session) -> None:
    """Build an example's wheel, install it and load its contract: `nox -s example -- [FOLDER]`."""
    name = Path(session.posargs[0]).name if session.posargs else "tide-server"
    if not Path("examples", name, "pyproject.toml").is_file():
        session.error(f"examples/ has no project named {name}")
    work = Path(session.create_tmp()).resolve() / name
    shutil.rmtree(work, ignore_errors=True)
    # On a copy, since `init` writes this clone's path into pyproject.toml.
    shutil.copytree(Path("examples", name), work / "project")
    session.install(".")
    session.chdir(work)
    session.run("toollint", "init", "project")
    session.run("python", "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", "./project")
    session.install("--no-deps", "--force-reinstall", *map(str, work.glob("dist/*.whl")))
    session.run("python", "-c", SHOW_CONTRACT, name.replace("-", "_"), log=False)


@nox.session
def agent(session: nox.Session) -> None:
    """Run the example agent with only toollint-runtime installed, and time its loading of a contract."""
    work = Path(session.create_tmp()).resolve()
    shutil.rmtree(work)
    shutil.copytree("examples/pantry-agent", work / "project")
    session.install(".", "pip")
    session.run("toollint", "init", work / "project")
    session.run("python", "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", work, work / "project")
    session.run("python", "-m", "venv", "--without-pip", work / "env")
    python = next(work.glob("env/*/python.exe"), work / "env/bin/python")
    wheels = work.glob("*.whl")
    session.run("python", "-m", "pip", "--python", python, "install", "--quiet", "./toollint-runtime", *wheels)
    session.run(python, "-m", "pantry_agent", external=True)
    session.run(python, "benchmarks/load.py", external=True)

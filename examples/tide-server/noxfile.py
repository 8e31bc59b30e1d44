"""`nox -s release` builds the server, and refuses a release that would break its callers."""

import shutil
from pathlib import Path

import nox

nox.options.default_venv_backend = "uv|venv"

LAST_RELEASE = "released-tools.json"


@nox.session
def release(session: nox.Session) -> None:
    """Build, verify, run, and diff against the last release: `nox -s release -- [ITS WHEEL OR CONTRACT]`."""
    previous = session.posargs[0] if session.posargs else LAST_RELEASE
    session.install("build", "uv", *build_requirements(session))
    staging = Path(session.create_tmp(), "dist")
    shutil.rmtree(staging, ignore_errors=True)
    # Whatever is in dist/ gets published, so it is filled only once every gate has passed.
    shutil.rmtree("dist", ignore_errors=True)

    session.run("python", "-m", "build", "--no-isolation", "--outdir", str(staging))
    (wheel,) = map(str, staging.glob("*.whl"))
    # Each installs the wheel afresh and starts it: with the newest dependencies that it admits, then with the lowest.
    session.run("toollint", "verify", "--run", wheel)
    session.run("toollint", "verify", "--run", "--lowest", wheel)
    session.run("toollint", "diff", previous, wheel)
    notes = session.run("toollint", "diff", previous, wheel, "--format", "markdown", silent=True, stderr=None)

    shutil.move(staging, "dist")
    Path("dist/notes.md").write_text(str(notes), encoding="utf-8")


def build_requirements(session: nox.Session) -> list[str]:
    """Until `toollint init` has given toollint-build a URL, take it from the clone that holds this example."""
    required = nox.project.load_toml("pyproject.toml")["build-system"]["requires"]
    clone = Path.cwd().parent.parent
    if "toollint-build" in required and (clone / "hatch_toollint").is_dir():
        return [str(clone) if line == "toollint-build" else line for line in required]
    if "toollint-build" in required:
        session.warn("toollint-build is not on PyPI. If it cannot be installed, run `toollint init` here.")
    return required

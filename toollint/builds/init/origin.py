"""Work out where this copy was installed from, and write requirements on toollint-build and toollint-runtime."""

import json
import posixpath
import re
from importlib import metadata
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit
from urllib.request import url2pathname

from packaging.requirements import InvalidRequirement, Requirement

from toollint.core.errors import InputError
from toollint.core.pyproject import build_requires, read_pyproject, requirement_name

DISTRIBUTION = "toollint-build"
RUNTIME = "toollint-runtime"  # The name of the distribution, and of its folder in the repository.
_URL_OPTION = "`toollint init --url URL`, with the URL of a toollint-build wheel or git repository"


def installed() -> metadata.Distribution:
    try:
        return metadata.distribution(DISTRIBUTION)
    except metadata.PackageNotFoundError:
        raise InputError(f"{DISTRIBUTION} is running without being installed. Install it with pip first.") from None


def installed_url(distribution: metadata.Distribution) -> str | None:
    """Return the URL that the installer recorded (PEP 610), or None after an install by name."""
    text = distribution.read_text("direct_url.json")
    if text is None:
        return None
    record = json.loads(text)
    url: str = record["url"]
    if (path := local_path(url)) and not path.exists():
        raise InputError(
            f"{DISTRIBUTION} was installed from {path}, which is gone, so a build could not install it. "
            f"Put it back, or run {_URL_OPTION}."
        )
    if vcs := record.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if subdirectory := record.get("subdirectory"):
        url += f"#subdirectory={subdirectory}"
    return url


def requirement_on(url: str) -> Requirement:
    """Return a requirement on a URL, in a form that uv and both old and new pip accept."""
    # pip 23 refuses a version-control URL without a host.
    spelled = url.replace("+file:///", "+file://localhost/", 1).replace(" ", "%20")
    # Without `git+`, a repository's clone address would be downloaded as an archive.
    spelled = re.sub(r"^(?=(https?|ssh)://[^?#]+\.git/?([@#]|$))", "git+", spelled)
    try:
        if urlsplit(spelled).scheme and "://" in spelled:
            return Requirement(f"{DISTRIBUTION} @ {spelled}")
    except (InvalidRequirement, ValueError):
        pass
    raise InputError(f"{url!r} is not a URL such as git+https://HOST/PATH or file:///PATH. Run {_URL_OPTION}.")


def local_path(url: str) -> Path | None:
    parts = urlsplit(url)
    return Path(url2pathname(parts.path)) if parts.scheme == "file" and parts.netloc in ("", "localhost") else None


def reach_warning(requirement: Requirement) -> str | None:
    """Say why other people could not install the requirement, if so."""
    parts = urlsplit(requirement.url or "")
    transport = parts.scheme.rpartition("+")[2]
    if requirement.url is None:
        obstacle = f"{DISTRIBUTION} is not on PyPI, so a bare name resolves only with your index or --find-links"
    elif transport == "file" or parts.hostname in ("localhost", "127.0.0.1", "::1"):
        obstacle = f"{requirement.url} exists only on this machine"
    elif transport == "ssh" or parts.username:
        obstacle = f"the URL on {parts.hostname} needs a login"
    else:
        return None
    return (
        f"{obstacle}: other people can install your wheel and sdist, but cannot build from a clone or a "
        "patched sdist. To let them, run `toollint init --url PUBLIC_URL`."
    )


def build_url(root: Path | None) -> str | None:
    """Return the URL of toollint-build: the project's own, else the one that this copy was installed from."""
    for line in build_requires(read_pyproject(root) if root else {}):
        try:
            requirement = Requirement(line)
        except InvalidRequirement:
            continue
        if requirement_name(requirement.name) == DISTRIBUTION and requirement.url:
            return requirement.url
    try:
        return installed_url(installed())
    except InputError:
        return None


def runtime_requirement(url: str | None) -> str | None:
    """Derive toollint-runtime's requirement from toollint-build's URL. A wheel needs the runtime's beside it."""
    if url is None:
        return None
    base, _, fragment = url.partition("#")
    folder = posixpath.join(parse_qs(fragment).get("subdirectory", [""])[0], RUNTIME)
    path = local_path(base)
    if base.partition("?")[0].endswith(".whl"):
        version = unquote(base.rpartition("/")[2]).partition("-")[2].partition("-")[0]
        wheel = next(path.parent.glob(f"toollint_runtime-{version}-*.whl"), None) if path else None
        found = wheel.as_uri() if wheel else None
    elif path and path.is_dir():
        found = (path / folder).as_uri() if (path / folder).is_dir() else None
    else:
        found = f"{base}#subdirectory={folder}"
    try:
        return f"{RUNTIME} @ {requirement_on(found).url}" if found else None
    except InputError:
        return None

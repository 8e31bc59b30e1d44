"""The requirement by which a build environment can install this copy of toollint-build."""

import json
import re
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.requirements import InvalidRequirement, Requirement

from toollint.core.errors import InputError

DISTRIBUTION = "toollint-build"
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
    """Spell a requirement on a URL so that uv and old and new pip all accept it."""
    # pip 23 refuses a version-control URL without a host.
    spelled = url.replace("+file:///", "+file://localhost/", 1).replace(" ", "%20")
    # The address that a forge offers for cloning would otherwise be downloaded as an archive.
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
        f"{obstacle}: other people cannot build your sdist. Before you publish, run `toollint init --url PUBLIC_URL`."
    )

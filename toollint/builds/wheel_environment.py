"""Install a wheel as its users would: alone, in a new environment."""

import re
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from toollint.builds.capture import installer
from toollint.builds.capture.dependencies import applying, python_range_in, requirements_in
from toollint.core.errors import InputError
from toollint.core.pyproject import requirement_name


@contextmanager
def installed_wheel(
    wheel: Path,
    metadata: str,
    extras: Collection[str],
    chosen: Path | None,
    progress: Callable[[str], object],
    *,
    lowest: bool,
) -> Iterator[installer.Interpreter]:
    if lowest and not shutil.which("uv"):
        raise InputError("--lowest needs uv on PATH, since pip cannot choose lowest versions. Run `pip install uv`.")
    admitted = python_range_in(metadata)
    base = installer.named_python(chosen) if chosen else installer.admitted_python([admitted], oldest=lowest)
    if base.version not in installer.python_range(admitted):
        raise InputError(
            f"--python {chosen} is Python {base.version}, but {wheel.name} needs {admitted}. Name another."
        )
    progress(f"Installing {wheel.name} in a new environment (Python {base.version}).")
    requirement = f"{wheel.name.partition('-')[0]}[{','.join(extras)}] @ {wheel.absolute().as_uri()}"
    # The wheels beside it may be other members of its workspace, which no index has yet.
    options = ["--find-links", wheel.absolute().parent.as_uri()]
    with installer.new_environment(base.path) as python:
        try:
            if lowest:
                _install_lowest(python, base.version, requirement, metadata, extras, options)
            else:
                installer.install(python, [requirement], options)
        except installer.InstallFailed as error:
            remedy = "Correct its dependencies, or put the wheels of those that no index has in its folder."
            raise InputError(f"{wheel} cannot be installed on Python {base.version}. {remedy} {error}") from error
        if (found := installer.inspected(python)) is None:
            raise InputError(f"Python no longer starts once {wheel} is installed. Check its .pth files.")
        yield found


def _install_lowest(
    python: Path, version: str, wheel: str, metadata: str, extras: Collection[str], options: list[str]
) -> None:
    """uv counts as direct only what its command line names, so name the wheel's own requirements there."""
    direct = applying(requirements_in(metadata), extras, version)
    for each in direct:
        each.marker = None

    def install(with_wheels: set[str]) -> None:
        binary = (f"--only-binary={name}" for name in sorted(with_wheels))
        installer.install(python, [wheel, *map(str, direct)], [*options, "--resolution=lowest-direct", *binary])

    # A very old release often has only an sdist, which no longer builds.
    names = {requirement_name(each.name) for each in direct if not each.url}
    while True:
        try:
            return install(names)
        except installer.InstallFailed as error:
            sentence = " ".join(str(error).split())
            without_wheels = names.intersection(re.findall(r"([\w-]+)\S* ha(?:s|ve) no usable wheels", sentence))
            if not without_wheels:
                raise
            names -= without_wheels

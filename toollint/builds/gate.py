"""What every build hook does with a verdict: ship the contract, or stop the build without a traceback."""

import sys
import traceback
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from toollint.builds import sdist
from toollint.builds.pipeline import Verdict, judge
from toollint.builds.shipment import Shipment
from toollint.core.errors import InputError
from toollint.core.files import write_atomically
from toollint.core.workspace import inherited_settings
from toollint.output import terminal
from toollint.output.text import counted, printable
from toollint.runtime.contract.stored import EDITABLE_FOLDER, dumps

Show = Callable[[str], object]


@dataclass(frozen=True)
class Addition:
    """A file for the hook to add to the artifact."""

    path: str
    data: bytes

    def write_under(self, folder: Path) -> Path:
        file = folder / self.path
        file.unlink(missing_ok=True)  # It may be a link to a file in the source tree.
        write_atomically(file, self.data)
        return file


@dataclass(frozen=True)
class Copies:
    """The two copies of the contract that an editable install gets."""

    contract: Addition
    spare: Addition
    """The copy that goes in `*.dist-info/extra_metadata`."""

    def metadata(self) -> dict[str, bytes]:
        """Return the spare copy by its path within `*.dist-info`."""
        return {f"extra_metadata/{self.spare.path}": self.spare.data}


def to_stderr(text: str) -> None:
    sys.stderr.write(f"{text}\n")


@contextmanager
def failing_closed() -> Iterator[None]:
    """Turn any failure into `SystemExit`, the one exception that every front end shows without a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        raise _stop(_safe(str(error)), "the tools could not be checked") from None
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        problem = f"{type(error).__name__}: {error} ({Path(frame.filename).name}:{frame.lineno})"
        raise _stop(_safe(problem), "an unexpected error kept the tools from being checked") from None


def for_wheel(shipment: Shipment, show: Show = to_stderr) -> Addition:
    """Return the contract, or stop the build."""
    return _passed(judge(shipment), show)


def confirm_wheel(wheel: Path, contract: Addition | None) -> None:
    """Delete a finished wheel, and stop the build, unless it holds the contract that its checks gave."""
    with failing_closed(), zipfile.ZipFile(wheel) as archive:
        if contract and contract.path in archive.namelist() and archive.read(contract.path) == contract.data:
            return
    wheel.unlink()
    remedy = "Check whether one of the project's own build steps removes or rewrites it."
    raise _stop(remedy, f"{printable(contract.path) if contract else 'the contract'} did not reach the wheel")


def for_sdist(shipment: Shipment, show: Show = to_stderr) -> Addition | None:
    """Return the record for an sdist, or stop the build. None leaves the verdict to the wheel build."""
    verdict = judge(shipment)
    errors = verdict.report.errors
    if errors and shipment.unseen_steps and all(error.check in ("no_tools", "unresolved") for error in errors):
        show(f"toollint: the tools will be checked in a wheel, after {' and '.join(shipment.unseen_steps)}.")
        inherited = inherited_settings(shipment.root)  # That wheel is built outside the workspace.
        return Addition(sdist.RECORD_NAME, dumps({"inherited": inherited}).encode()) if inherited else None
    contract = _passed(verdict, show)
    record = sdist.Record(
        contract.path, contract.data.decode(), sdist.input_hashes(shipment), inherited_settings(shipment.root)
    )
    return Addition(sdist.RECORD_NAME, record.dumps().encode())


def for_editable(shipment: Shipment, show: Show = to_stderr) -> Copies | None:
    """Write the contract beside the sources, even if checks fail. Return None if no package can hold it."""
    verdict = judge(shipment)
    show(_describe(verdict))
    if not verdict.report.ok:
        show("toollint: the editable install goes ahead, but a wheel build will fail on these errors.")
    if verdict.path is None or verdict.draft is None:
        return None
    from toollint.builds.editable import EditableContract

    contract = EditableContract(shipment, verdict.path, verdict.draft, verdict.report)
    try:
        contract.write_beside_sources()
    except (InputError, OSError) as error:
        show(f"toollint: the contract is kept only in the install's metadata. {_safe(str(error))}")
    spare = contract.spare()
    return Copies(Addition(verdict.path, spare), Addition(f"{EDITABLE_FOLDER}/{verdict.path}", spare))


def _passed(verdict: Verdict, show: Show) -> Addition:
    if verdict.contract is None or verdict.path is None:
        cause = f"of the {counted(len(verdict.report.errors), 'error')} above"
        raise _stop(_describe(verdict), f"{cause}. `toollint validate` repeats the check without building")
    show(f"{_describe(verdict)}\ntoollint: the contract ships as {printable(verdict.path)}")
    return Addition(verdict.path, verdict.contract)


def _describe(verdict: Verdict) -> str:
    notes = (f"toollint: {printable(note)}" for note in verdict.notes)
    render = terminal.render_briefly if verdict.report.ok else terminal.render
    return "\n".join([render(verdict.report).rstrip(), *notes])


def _stop(details: str, cause: str) -> SystemExit:
    # pip reports any failure as a metadata problem, so our last line names the real cause.
    return SystemExit(f"\n{details}\n\ntoollint stopped the build because {cause}.")


def _safe(text: str) -> str:
    return "\n".join(map(printable, text.splitlines()))

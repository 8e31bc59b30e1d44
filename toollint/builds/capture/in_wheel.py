"""Hold a capture against a wheel: the one that a build is about to make, or a finished one for `verify`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from toollint.builds.shipment import Shipment
from toollint.core.config import Profile
from toollint.core.files import shown_path
from toollint.core.findings import Finding, Place, Severity
from toollint.core.tables import structure_table
from toollint.output.text import counted
from toollint.runtime.contract.stored import digest_of
from toollint.runtime.spec import Json
from toollint.sources.python.capture import freshness
from toollint.sources.python.capture.committed import CommittedCapture
from toollint.sources.python.capture.stored import Capture, DamagedCapture, InputKind
from toollint.sources.python.capture.trees import WheelTree
from toollint.sources.wheel import WheelContents

_MOST_NAMED = 10


def shipment_faults(committed: CommittedCapture, shipment: Shipment, *, is_stale: bool) -> Iterator[Finding]:
    """Yield what only the backend can show: a needed file that it leaves out, or a version that it computes."""
    if (capture := committed.capture) is None:
        return
    if capture.version is not None and not is_stale:
        yield from committed.stale_for(freshness.of_version(capture, shipment.version()))
    for path, _ in freshness.lacking_in_wheel(capture, shipment.all_files):
        file = shipment.root / path
        # A file that is gone makes the capture stale, and a step that has not run may yet ship one.
        if file.exists() and not shipment.unseen_steps:
            yield Finding(
                "unshipped_file",
                Severity.ERROR,
                f"The captured run needed {shown_path(file)}, which the wheel lacks.",
                places=[Place(shown_path(file))],
                remedy="Have the backend ship it: see its settings for packages, data files and exclusions.",
            )


@dataclass(frozen=True)
class RecordedCapture:
    """A capture, as far as a contract records it."""

    capture: Capture
    profiles: dict[str, Profile]
    count: int
    """How many of the contract's tools it gave. They come first."""

    @classmethod
    def of(cls, record: Any, tools: list[Json], shown: str) -> "RecordedCapture":
        """Read a contract's `scan.capture`, or raise `DamagedCapture`."""
        match record:
            case {"profiles": dict(tables), "witnessed": {"count": int(count), "digest": digest}, "fingerprint": held}:
                if digest_of(tools[:count]) != digest:
                    raise DamagedCapture("has tools that differ from the captured ones")
                capture = Capture.from_json(held, shown)
                listings = {
                    name: replace(listed, tools=[each for each in tools[:count] if _is_listed_by(name, each)])
                    for name, listed in capture.profiles.items()
                }
                profiles = {name: structure_table(each, Profile, file=shown, key=name) for name, each in tables.items()}
                return cls(replace(capture, profiles=listings), profiles, count)
        raise DamagedCapture("lacks the record of its capture")

    def faults(self, wheel: WheelContents) -> Iterator[str]:
        causes = [
            *freshness.in_wheel(self.capture, WheelTree(wheel.readers)),
            *freshness.of_requirements(self.capture, wheel.requirements),
            *freshness.of_version(self.capture, _version_of(wheel)),
        ]
        yield from (f"stale: since the capture, {cause.reason}." for cause in causes)
        for _, path in freshness.lacking_in_wheel(self.capture, wheel.readers):
            yield f"incomplete: the captured run needed {path}, which the wheel lacks."

    def proved(self) -> Iterator[str]:
        """Say what a check of the fingerprint shows, and what it cannot."""
        inputs = self.capture.inputs
        outside = [path for path, each in inputs.items() if not each.wheel and each.kind is not InputKind.MISSING]
        inside = sum(each.wheel is not None for each in inputs.values())
        versions = ", ".join(map(" ".join, freshness.versions_that_ran(self.capture)))
        yield (
            f"From a capture{f' under {versions}' if versions else ''}: {counted(self.count, 'tool')}. "
            f"The wheel's files match {counted(inside, 'input')} of its fingerprint; that check runs nothing."
        )
        if outside:
            more = f" and {len(outside) - _MOST_NAMED} more" if outside[_MOST_NAMED:] else ""
            yield f"Not checked, since the wheel cannot hold them: {', '.join(outside[:_MOST_NAMED])}{more}."


def _is_listed_by(profile: str, tool: Json) -> bool:
    return profile in tool.get("_meta", {}).get("toollint", {}).get("profiles", [profile])


def _version_of(wheel: WheelContents) -> str | None:
    folders = (file.path.partition("/")[0] for file in wheel.files)
    return next((each.removesuffix(".dist-info").rpartition("-")[2] for each in folders if ".dist-info" in each), None)

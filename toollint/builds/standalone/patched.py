"""Check a patched sdist for the backend that it carries.

Published sdists call `recheck` by this module's name, so both stay as they are in every later release.
"""

from pathlib import Path

from toollint.builds import gate
from toollint.builds.backends.prediction import predicted_shipment
from toollint.builds.backends.wrapped_files import wheel_shipment
from toollint.builds.standalone.carried import archives


def recheck(kind: str, built: Path | None) -> dict[str, bytes]:
    """Complete a "wheel" or an "sdist" in place, or stop the build. For "editable", return its metadata files."""
    root = Path.cwd()
    with gate.failing_closed():
        if built and kind == "wheel":
            with wheel_shipment(root, built) as shipment:
                contract = gate.for_wheel(shipment)
            archives.extend_wheel(built, {contract.path: contract.data})
            return {}
        with predicted_shipment(root) as (shipment, _):
            if built is None:
                copies = gate.for_editable(shipment)
                return copies.metadata() if copies else {}
            from toollint.builds.standalone.packing import check_archive

            check_archive(built, shipment)
            return {}

"""The hatchling build hook, switched on by `[tool.hatch.build.hooks.toollint]`."""

import atexit
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.plugin import hookimpl

if TYPE_CHECKING:
    from toollint.builds.gate import Addition
    from toollint.builds.shipment import Shipment


class ToollintHook(BuildHookInterface):  # type: ignore[type-arg]  # Its parameters differ between releases.
    PLUGIN_NAME = "toollint"
    _promised: "Addition | None" = None
    _checked: "Shipment | None" = None

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name not in ("sdist", "wheel"):
            return
        if build_data["build_hooks"][-1] == self.PLUGIN_NAME:
            self._add_contract(version, build_data)
            return

        # A later hook may generate modules. hatchling has no order for hooks, but calls this once all have run.
        def after_all_hooks(build_data: dict[str, Any]) -> Any:
            del self.build_config.set_build_data
            self._add_contract(version, build_data)
            return self.build_config.set_build_data(build_data)

        self.build_config.set_build_data = after_all_hooks

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        from toollint.builds import gate

        if self.target_name == "wheel" and version != "editable":
            gate.confirm_wheel(Path(artifact_path), self._promised)
        elif self._checked:
            from toollint.builds.standalone.packing import complete_archive

            try:
                with gate.failing_closed():
                    complete_archive(Path(artifact_path), self._checked, {}, self.app.display_warning)
            except BaseException:
                Path(artifact_path).unlink()
                raise

    def _add_contract(self, version: str, build_data: dict[str, Any]) -> None:
        from toollint.builds import gate
        from toollint.builds.backends import hatch_files
        from toollint.builds.sdist import carried_files

        root, builder, show = Path(self.root), self.build_config.builder, self.app.display_info
        with gate.failing_closed():
            scratch = Path(tempfile.mkdtemp(prefix="toollint-"))
            atexit.register(shutil.rmtree, scratch, ignore_errors=True)  # `finalize` is skipped after a failure.
            if self.target_name == "sdist":
                shipment = hatch_files.predicted_shipment(root, build_data["artifacts"], build_data["build_hooks"])
                if record := gate.for_sdist(shipment, show):
                    hatch_files.include(builder, build_data, record.write_under(scratch), record.path)
                for path, file in carried_files(root).items():
                    hatch_files.include(builder, build_data, file, path)
                self._checked = shipment
            elif version == "editable":
                if copies := gate.for_editable(hatch_files.shipment(builder, build_data), show):
                    spare = copies.spare
                    hatch_files.include_metadata(builder, build_data, spare.write_under(scratch), spare.path)
            else:
                contract = gate.for_wheel(hatch_files.shipment(builder, build_data), show)
                hatch_files.include(builder, build_data, contract.write_under(scratch), contract.path)
                self._promised = contract


@hookimpl
def hatch_register_build_hook() -> type[ToollintHook]:
    return ToollintHook

"""Additions to setuptools' commands, mixed into whichever classes the project uses."""

import functools
import time
from pathlib import Path
from typing import Any

from setuptools import Command

from toollint.builds import gate
from toollint.builds.backends import setuptools_files
from toollint.builds.sdist import carried_files


def extend_commands(distribution: Any) -> None:
    """Wrap how commands are looked up. A `cmdclass` entry would replace the project's own, or be replaced by it."""
    look_up = distribution.get_command_class
    distribution.toollint_started = time.time()

    @functools.cache
    def extended(base: type, addition: type) -> type:
        return base if issubclass(base, addition) else type(base.__name__, (addition, base), {"__module__": __name__})

    def get_command_class(name: str) -> Any:
        if name == "toollint":
            return Toollint
        return extended(look_up(name), _ADDITIONS[name]) if name in _ADDITIONS else look_up(name)

    distribution.get_command_class = get_command_class


class Toollint(Command):
    """The build step. As a sub-command of `build`, it also takes part in editable installs and source lists."""

    command_name = "toollint"
    editable_mode = False
    written: Path | None = None

    def initialize_options(self) -> None:
        self.written = None

    def finalize_options(self) -> None:
        self.root = setuptools_files.project_root(self.distribution)

    def run(self) -> None:
        if not self.editable_mode:
            return  # `_Build.run` calls `add_contract` instead, after the project's own last step.
        with gate.failing_closed():
            shipment = setuptools_files.shipment(self.distribution, setuptools_files.source_files(self.distribution))
            if copies := gate.for_editable(shipment):
                # A strict editable install imports from a tree of links, made from the build folder.
                self.written = copies.contract.write_under(setuptools_files.build_folder(self.distribution))
                for metadata in Path(self.get_finalized_command("install").install_purelib or "").glob("*.dist-info"):
                    copies.spare.write_under(metadata / "extra_metadata")

    def add_contract(self) -> None:
        with gate.failing_closed():
            files = setuptools_files.built_files(self.distribution)
            contract = gate.for_wheel(setuptools_files.shipment(self.distribution, files))
            self.written = contract.write_under(setuptools_files.build_folder(self.distribution))

    def get_source_files(self) -> list[str]:
        with gate.failing_closed():
            return list(carried_files(self.root))

    def get_outputs(self) -> list[str]:
        return [str(self.written)] if self.written else []


class _Build:
    def get_sub_commands(self: Any) -> list[str]:
        return [*super().get_sub_commands(), "toollint"]  # type: ignore[misc]

    def run(self: Any) -> None:
        with gate.failing_closed():
            setuptools_files.remove_leftovers(self.distribution, self.distribution.toollint_started)
        super().run()  # type: ignore[misc]
        self.get_finalized_command("toollint").add_contract()


class _Wheel:
    def run(self: Any) -> None:
        try:
            super().run()  # type: ignore[misc]
        finally:
            # If the contract stayed in the build folder, it would still ship after the project turns the hook off.
            if written := self.get_finalized_command("toollint").written:
                written.unlink(missing_ok=True)


class _Sdist:
    def make_release_tree(self: Any, base_dir: str, files: list[str]) -> None:
        distribution = self.distribution
        with gate.failing_closed():
            steps = setuptools_files.custom_steps(distribution)
            shipment = setuptools_files.shipment(distribution, setuptools_files.source_files(distribution), steps)
            record = gate.for_sdist(shipment)
        # MANIFEST.in can prune what `get_source_files` gave.
        inputs = [name for name in self.get_finalized_command("toollint").get_source_files() if name not in files]
        super().make_release_tree(base_dir, [*files, *inputs])  # type: ignore[misc]
        if record:
            record.write_under(Path(base_dir))


_ADDITIONS = {"build": _Build, "bdist_wheel": _Wheel, "sdist": _Sdist}

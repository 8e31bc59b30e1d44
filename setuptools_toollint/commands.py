"""Additions to setuptools' commands, mixed into whichever classes the project uses."""

import functools
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from setuptools import Command

from toollint.builds import gate
from toollint.builds.backends import setuptools_files
from toollint.builds.sdist import carried_files
from toollint.builds.shipment import ShippedFile
from toollint.output.text import printable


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
    is_for_wheel = False
    checked: tuple[dict[str, bytes], gate.Addition] | None = None
    """The modules that last passed, and their contract."""

    def initialize_options(self) -> None:
        self.written = None

    def finalize_options(self) -> None:
        self.root = setuptools_files.project_root(self.distribution)

    def run(self) -> None:
        if not self.editable_mode:
            return  # `_Build.run` calls `check_build_folder` instead, after the project's own last step.
        with gate.failing_closed():
            shipment = setuptools_files.shipment(self.distribution, setuptools_files.source_files(self.distribution))
            if copies := gate.for_editable(shipment):
                # A strict editable install imports from a tree of links, made from the build folder.
                self.written = copies.contract.write_under(setuptools_files.build_folder(self.distribution))
                for metadata in Path(self.get_finalized_command("install").install_purelib or "").glob("*.dist-info"):
                    copies.spare.write_under(metadata / "extra_metadata")

    def check_build_folder(self) -> None:
        with gate.failing_closed():
            files = setuptools_files.built_files(self.distribution)
            old = setuptools_files.leftovers(files, vars(self.distribution)["toollint_started"])
            own = {file.path: replace(file, origin=None) for file in old}
            for file in own.values():
                sys.stderr.write(
                    f"toollint: {printable(file.shown)} was there before this build, and is no copy of a source. "
                    "setuptools ships it, so it is checked. Delete it if it is left over.\n"
                )
            contract = self.contract_of([own.get(file.path, file) for file in files])
            # Builds share this folder, and setuptools would ship the file even after the hook is turned off.
            if not self.is_for_wheel:
                self.written = contract.write_under(setuptools_files.build_folder(self.distribution))

    def contract_of(self, files: list[ShippedFile]) -> gate.Addition:
        """Check these files, unless their modules have passed. A step may drop a module once it is compiled."""
        shipment = setuptools_files.shipment(self.distribution, files)
        modules = {module.path: module.read() for module in shipment.modules}
        if self.checked is None or not modules.items() <= self.checked[0].items():
            self.checked = modules, gate.for_wheel(shipment)
        return self.checked[1]

    def get_source_files(self) -> list[str]:
        with gate.failing_closed():
            return list(carried_files(self.root))

    def get_outputs(self) -> list[str]:
        return [str(self.written)] if self.written else []


class _Build:
    def get_sub_commands(self: Any) -> list[str]:
        return [*super().get_sub_commands(), "toollint"]  # type: ignore[misc]

    def run(self: Any) -> None:
        super().run()  # type: ignore[misc]
        self.get_finalized_command("toollint").check_build_folder()


class _Wheel:
    _promised: gate.Addition | None = None

    def run(self: Any) -> None:
        self.get_finalized_command("toollint").is_for_wheel = True
        earlier = len(self.distribution.dist_files)
        shared = Path(self.get_finalized_command("bdist").bdist_base, "wheel")
        with tempfile.TemporaryDirectory(prefix="toollint-") as scratch:
            if Path(self.bdist_dir) == shared and not self.keep_temp:  # Another build could empty it under this one.
                self.bdist_dir = str(Path(scratch, "wheel"))
            super().run()  # type: ignore[misc]
        for kind, _, wheel in self.distribution.dist_files[earlier:]:
            if kind == "bdist_wheel" and Path(wheel).is_file():
                gate.confirm_wheel(Path(wheel), self._promised)

    def write_wheelfile(self: Any, *arguments: Any, **options: Any) -> None:
        """setuptools calls this when the wheel's files are all in place, just before it packs them."""
        super().write_wheelfile(*arguments, **options)  # type: ignore[misc]
        step = self.get_finalized_command("toollint")
        if step.is_for_wheel:  # An editable install calls it too.
            with gate.failing_closed():
                folder = Path(self.bdist_dir).absolute()
                files = setuptools_files.built_files(self.distribution, folder)
                library = [file for file in files if not file.path.partition("/")[0].endswith((".data", "-info"))]
                self._promised = step.contract_of(library)
                self._promised.write_under(folder)


class _Sdist:
    def make_release_tree(self: Any, base_dir: str, files: list[str]) -> None:
        from toollint.builds.standalone.packing import complete_folder

        distribution = self.distribution
        with gate.failing_closed():
            steps = setuptools_files.custom_steps(distribution)
            shipment = setuptools_files.shipment(distribution, setuptools_files.source_files(distribution), steps)
            record = gate.for_sdist(shipment)
        # MANIFEST.in can prune the baseline or the capture, without which the sdist would not build.
        inputs = [name for name in self.get_finalized_command("toollint").get_source_files() if name not in files]
        super().make_release_tree(base_dir, [*files, *inputs])  # type: ignore[misc]
        if record:
            record.write_under(Path(base_dir))
        with gate.failing_closed():
            complete_folder(Path(base_dir), shipment)


_ADDITIONS = {"build": _Build, "bdist_wheel": _Wheel, "sdist": _Sdist}

"""Ask hatchling what it ships."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

from hatchling.builders.plugin.interface import BuilderInterface
from hatchling.builders.wheel import WheelBuilder

from toollint.builds.shipment import Shipment, ShippedFile
from toollint.builds.standalone.carried.seal import is_carried
from toollint.core.errors import InputError

Builder: TypeAlias = "BuilderInterface[Any, Any]"

_HATCH_OPTIONS = {"dependencies", "enable-by-default", "require-runtime-dependencies", "require-runtime-features"}


def shipment(builder: Builder, build_data: dict[str, Any], unseen_steps: Iterable[str] = ()) -> Shipment:
    """List a wheel builder's files, with those that other hooks have put in `build_data`."""
    if misplaced := sorted(set(builder.config.hook_config.get("toollint", ())) - _HATCH_OPTIONS):
        raise InputError(f"pyproject.toml: move {', '.join(misplaced)} from the hatch hook's table to [tool.toollint].")
    unseen_steps = tuple(unseen_steps)
    try:
        with builder.config.set_build_data(build_data):
            forced = builder.config.get_force_include()
            if unseen_steps:
                forced = {source: target for source, target in forced.items() if Path(source).exists()}
            included = [*builder.recurse_selected_project_files(), *builder.recurse_forced_files(forced)]
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"hatchling cannot list the wheel's files: {error}") from error
    files = (ShippedFile(Path(file.distribution_path).as_posix(), Path(file.path)) for file in included)
    return Shipment(
        Path(builder.root),
        (file for file in files if not is_carried(file.path)),
        unseen_steps,
        lambda: _version(builder),
    )


def _version(builder: Builder) -> str | None:
    try:
        return str(builder.metadata.version)
    except Exception:  # The version's plugin is not installed, or has failed in a way of its own.
        return None


def predicted_shipment(root: Path, artifacts: Iterable[str] = (), hooks_run: Iterable[str] = ()) -> Shipment:
    """List the wheel's files when no wheel is being built. Other hooks are not run, since they write in the tree."""
    builder = WheelBuilder(str(root))
    try:
        # Metadata hooks choose no files, and their plugins may be installed only for a build.
        builder.metadata.hatch.config.get("metadata", {}).pop("hooks", None)
        # The custom hook always counts as pending: it may do more for a wheel than it did for the sdist.
        pending = sorted(set(builder.config.hook_config) - ({"toollint", *hooks_run} - {"custom"}))
    except (TypeError, ValueError, RecursionError) as error:
        remedy = "Correct it there; hatchling takes UTF-8 without a byte-order mark."
        raise InputError(f"hatchling cannot read pyproject.toml or hatch.toml: {error}. {remedy}") from error
    build_data = {"artifacts": list(artifacts), "force_include": {}}
    return shipment(builder, build_data, (f"the hatch hook '{name}'" for name in pending))


def include(builder: Builder, build_data: dict[str, Any], file: Path, path: str) -> None:
    """Ship `file` as `path`, in place of any file that the project has there."""
    config = builder.config
    for forced in (config.force_include, build_data["force_include"]):
        for source, target in list(forced.items()):
            if Path(config.get_distribution_path(target)) == Path(path):
                del forced[source]
    config.build_reserved_paths.add(str(Path(path)))
    build_data["force_include"][str(file)] = _target_for(builder, path)


def include_metadata(builder: Builder, build_data: dict[str, Any], file: Path, path: str) -> None:
    """Ship `file` as `path` within `*.dist-info/extra_metadata`."""
    build_data["extra_metadata"][str(file)] = _target_for(builder, path)


def _target_for(builder: Builder, path: str) -> str:
    """hatchling passes every target through its `sources` setting, so find the one that comes out as `path`."""
    wanted = str(Path(path))
    targets = [wanted, *(source + wanted.removeprefix(prefix) for source, prefix in builder.config.sources.items())]
    return next((target for target in targets if builder.config.get_distribution_path(target) == wanted), wanted)

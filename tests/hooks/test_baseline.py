from click.testing import CliRunner

from tests.hooks.projects import SHOP, UNDESCRIBED, build, make_project, write
from toollint.builds.sdist import RECORD_NAME
from toollint.cli import main


def test_the_baseline_travels_in_the_sdist_and_only_new_findings_stop_a_build(root, backend):
    files = {**SHOP, "src/shop/refunds.py": UNDESCRIBED}
    tables = '[tool.hatch.build.targets.sdist]\nonly-include = ["src"]'
    make_project(root, backend, files, settings='baseline = "ci/known.json"', tables=tables)
    assert CliRunner().invoke(main, ["validate", str(root), "--write-baseline"]).exit_code == 0
    unpacked = build(root, backend, "sdist").unpacked(root.parent / "unpacked")
    (unpacked / RECORD_NAME).unlink()
    assert build(unpacked, backend).names() == ["find_order", "refund"]
    write(root, {"src/shop/refunds.py": UNDESCRIBED.replace("amount: int", "amount: int, note: str")})
    refused = build(root, backend)
    refused.assert_refused("'refund.note'", "1 error", "^^^^")

"""The example's CI recipe, with a loopback server in the provider's place."""

import shlex
import shutil
from pathlib import Path

import yaml

from tests.confusion.providers import Call, serve
from tests.confusion.test_eval_command import run
from tests.marks import needs_3_11
from toollint.confusion.queries import read_queries

pytestmark = needs_3_11

EXAMPLE = Path(__file__).parents[2] / "examples/tide-server"


def test_the_recipe_passes_a_good_model_repeats_for_free_and_fails_a_careless_one(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLE, tmp_path / "tides", ignore=lambda *_: [".nox", "cache.sqlite"]))
    steps = yaml.safe_load(Path(".github/workflows/eval.yml").read_bytes())["jobs"]["eval"]["steps"]
    [command] = [shlex.split(step["run"])[1:] for step in steps if step.get("run", "").startswith("toollint ")]
    [cache] = {step["with"]["path"] for step in steps if "cache" in step.get("uses", "")}
    queries = read_queries(Path(".toollint/queries.jsonl"))

    def answer(request):
        [query] = [query for query in queries if request.text.endswith(query.text)]
        moment = {"at": "2031-05-03T06:00:00Z"} if query.tool == "predict_height" else {}
        return query.tool and Call(query.tool, moment | (query.arguments or {}))

    with serve(monkeypatch) as provider:
        provider.choose = answer
        first, second = run(*command), run(*command)
        assert (first.exit_code, second.stdout, len(provider.requests)) == (0, first.stdout, len(queries))
        assert "argument accuracy 1.00" in first.stdout
        Path(cache).unlink()
        provider.choose = lambda request: (call := answer(request)) and call.name
        assert run(*command).exit_code == 1

"""Measure the picker: `python benchmarks/retrieval.py [--toole FOLDER] [--bfcl FOLDER] [--servers FOLDER]`.

Needs the `picker` extra; the rows with a model need `semantic` too, and those of the peer need toolpicker.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from toollint.picker import ToolPicker
from toollint.similarity.embedder import chosen_embedder
from toollint.sources import FunctionSchemaSource, ToolSpec

HALVES = Path(__file__).with_name("picking")
"""Model-written requests and conversations. A file's first line names the servers whose tools are pooled for it."""
MODELS = list(dict.fromkeys([None, chosen_embedder(None, for_build=False)]))
FOLLOW_UPS = ("same", "sibling", "answer", "switch")
USUAL_ANSWER = "That is done. Is there anything else I can help with?"
EXAMPLES = 3
LARGE = 10_000
TIMED_QUERIES = 200
START_TOOLS = 500
START = """
import json, sys
from toollint.picker import ToolPicker
ToolPicker(json.load(open(sys.argv[1]))).select("Who is on call tonight?")
"""


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def peer(tools):
    import toolpicker

    return toolpicker.ToolPicker(toolpicker.FunctionSchemaSource(tools))


def ours(tools, embedder=None, examples=None):
    return ToolPicker(FunctionSchemaSource(tools), embedder=embedder, examples=examples)


def picked(picker, text, k=5, **options):
    return [tool.name for tool in picker.select(text, k=k, **options)]


def hits(picker, queries):
    found = [(query["tool"], picked(picker, query["query"])) for query in queries]
    return [(tool in names[:1], tool in names) for tool, names in found]


def recall(found):
    return " / ".join(f"{statistics.mean(column):.3f}" for column in zip(*found, strict=True))


def with_history(turns, calls):
    """Yield each turn that needs a tool, with the messages before it. `calls` gives the tools that a turn called."""
    history = []
    for turn in turns:
        if turn["tools"]:
            yield turn, list(history)
        history.append({"role": "user", "content": turn["user"]})
        for name in calls(turn):
            call = {"id": f"call_{len(history)}", "type": "function", "function": {"name": name, "arguments": "{}"}}
            history.append({"role": "assistant", "content": None, "tool_calls": [call]})
            history.append({"role": "tool", "tool_call_id": call["id"], "content": "{}"})
        history.append({"role": "assistant", "content": turn.get("assistant", USUAL_ANSWER)})


def pooled(folder, servers):
    listed = {server: json.loads((folder / f"{server}.json").read_bytes())["tools"] for server in servers}
    return [replace(ToolSpec.from_mcp(tool), toolset=server) for server in servers for tool in listed[server]]


def measure_conversations(folder, half):
    """Any of a turn's `tools` is right here, and the first is the one that the history shows as called."""
    heading, *conversations = lines(HALVES / f"{half}.jsonl")
    tools = pooled(folder, heading["servers"])
    turns = [
        (conversation["kind"], turn, history)
        for conversation in conversations
        for turn, history in with_history(conversation["turns"], lambda turn: turn["tools"][:1])
    ]
    requests = [turn for _, turn, history in turns if not history]
    follow_ups = [(kind, turn, history) for kind, turn, history in turns if history]
    print(f"\n{half}: {len(tools)} tools, {len(requests)} requests, {len(follow_ups)} follow-ups")

    def is_hit(picker, turn, k=5, **options):
        return not set(turn["tools"]).isdisjoint(picked(picker, turn["user"], k, **options))

    for model in MODELS:
        picker = ToolPicker(tools, embedder=model)
        nameless = ToolPicker([replace(tool, toolset=None) for tool in tools], embedder=model)
        print(f"{model or 'no model'}\n  {'requests, recall@1 / @5':36}", end="")
        print(recall([(is_hit(picker, turn, 1), is_hit(picker, turn)) for turn in requests]))
        rows = (("no history", picker, False), ("history", picker, True), ("history, no toolsets", nameless, True))
        for label, asked, follows in rows:
            found = defaultdict(list)
            for kind, turn, history in follow_ups:
                found[kind].append(is_hit(asked, turn, history=history if follows else None))
            kinds = ", ".join(f"{kind} {sum(found[kind])}/{len(found[kind])}" for kind in FOLLOW_UPS)
            print(f"  {'follow-ups @5, ' + label:36}{sum(map(sum, found.values())) / len(follow_ups):.3f}  {kinds}")


def measure_starts(folder):
    """Time two whole processes, from an empty cache. The model itself is downloaded already."""
    from huggingface_hub.constants import HF_HOME

    tools = pooled(folder, lines(HALVES / "held-out.jsonl")[0]["servers"])[:START_TOOLS]
    with tempfile.TemporaryDirectory() as scratch:
        listed = Path(scratch, "tools.json")
        listed.write_text(json.dumps([tool.to_mcp() for tool in tools]))
        taken = []
        for _ in range(2):
            before = os.times()
            variables = os.environ | {"XDG_CACHE_HOME": scratch, "HF_HOME": HF_HOME}
            subprocess.run([sys.executable, "-c", START, listed], env=variables, check=True)
            after = os.times()
            taken.append((sum(after[2:4]) - sum(before[2:4]), after.elapsed - before.elapsed))
    print(f"\nStart and one query over {len(tools)} tools")
    for label, (first, second) in zip(("CPU", "wall"), zip(*taken, strict=True), strict=True):
        print(f"{label:6}first {first:.1f} s, second {second:.1f} s: {second / first:.2f} of the first")


def measure_bfcl(folder):
    requests = lines(folder / "requests.jsonl")
    turns = [
        each
        for conversation in lines(folder / "conversations.jsonl")
        for each in with_history(conversation["turns"], lambda turn: turn["tools"])
    ]
    print(f"\nBFCL: recall@1 / @5 of {len(requests)} requests; of {len(turns)} turns, all tools in the top 10")
    for model in MODELS:
        found = recall(hits(ours(lines(folder / "request-tools.jsonl"), model), requests))
        picker = ours(lines(folder / "conversation-tools.jsonl"), model)
        whole = [
            [set(turn["tools"]) <= set(picked(picker, turn["user"], 10, history=given)) for given in (None, history)]
            for turn, history in turns
        ]
        print(f"{model or 'no model':20}{found}    without / with history {recall(whole)}", flush=True)


def measure_toole(folder):
    tools = [
        {"name": tool["name"], "description": tool["description"], "parameters": {"type": "object", "properties": {}}}
        for tool in json.loads((folder / "tools.json").read_bytes())
    ]
    queries = lines(folder / "queries.jsonl")
    tuning, held_out = queries[::2], queries[1::2]
    examples = defaultdict(list)
    for query in tuning:
        if len(examples[query["tool"]]) < EXAMPLES:
            examples[query["tool"]].append(query["query"])

    print(f"\nToolE: recall@1 / @5 over {len(tools)} tools\n{'':34}{f'all {len(queries)}':18}held-out {len(held_out)}")
    if find_spec("toolpicker"):
        found = hits(peer(tools), queries)
        print(f"{'toolpicker ' + version('toolpicker'):34}{recall(found):18}{recall(found[1::2])}")
    for model in MODELS:
        found = hits(ours(tools, model), queries)
        print(f"{'toollint, ' + (model or 'no model'):34}{recall(found):18}{recall(found[1::2])}")
        found = hits(ours(tools, model, examples), held_out)
        print(f"{f'  with up to {EXAMPLES} examples a tool':52}{recall(found)}", flush=True)
    compare_speed(enlarged(tools), queries[:TIMED_QUERIES])


def enlarged(tools):
    """Make distinct tools, each from the halves of two real descriptions."""
    chance = random.Random(0)
    made = []
    for number in range(LARGE):
        first, second = chance.sample(tools, 2)
        head, tail = first["description"].split(), second["description"].split()
        description = " ".join(head[: len(head) // 2] + tail[len(tail) // 2 :])
        made.append(first | {"name": f"{first['name']}_{number}", "description": description})
    return made


def compare_speed(tools, queries):
    print(f"\nCPU time at {len(tools):,} tools, no model, median of {len(queries)} queries")
    for name, build in [("toolpicker", peer)] * bool(find_spec("toolpicker")) + [("toollint", ours)]:
        start = time.process_time()
        picker = build(tools)
        built, times = time.process_time() - start, []
        for query in queries:
            start = time.process_time()
            picker.select(query["query"], k=5)
            times.append(time.process_time() - start)
        print(f"{name:12}{statistics.median(times) * 1000:7.2f} ms a query, {built:.1f} s to load and index")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--toole", type=Path, help="has tools.json, and queries.jsonl with `query` and `tool`")
    parser.add_argument("--bfcl", type=Path, help="has requests, conversations and the tools of each, as JSON Lines")
    parser.add_argument("--servers", type=Path, help="has a NAME.json with a `tools` list for each server of picking/")
    folders = parser.parse_args()
    if not any(vars(folders).values()):
        parser.error("name at least one folder")
    if folders.servers:
        for half in ("tune", "held-out"):
            measure_conversations(folders.servers, half)
        if any(MODELS):
            measure_starts(folders.servers)
    if folders.bfcl:
        measure_bfcl(folders.bfcl)
    if folders.toole:
        measure_toole(folders.toole)


if __name__ == "__main__":
    main()

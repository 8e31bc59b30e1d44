"""Measure `semantic_overlap` on labelled pairs of tools, and count its alarms on whole servers.

DATA holds, for each split, one JSON object a line in:
  pairs-SPLIT.jsonl    {"a": TOOL, "b": TOOL, "label": "overlap" or "distinct"}
  servers-SPLIT.jsonl  {"server": NAME, "tools": [TOOL, ...]}
where TOOL is {"name": ..., "description": ..., "parameters": [NAME, ...]}.

With the `semantic` extra installed, it also measures the model, and toollint 0.1.2's method with that model.
"""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from toollint.core.catalog import Catalog, Entry
from toollint.core.config import NO_MODEL, Settings
from toollint.core.findings import Severity
from toollint.lint.context import Context
from toollint.lint.rules.overlap import semantic_overlap
from toollint.runtime import ToolSpec
from toollint.similarity.embedder import chosen_embedder, load_embedder

Method = Callable[[list[Any]], list[Severity]]
LEVELS = {"errors": {Severity.ERROR}, "errors and warnings": set(Severity)}
PEER_THRESHOLD = 0.85


def read_lines(path: Path) -> list[Any]:
    with path.open(encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def ours(embedder: str, tools: list[Any]) -> list[Severity]:
    schemas = [{"type": "object", "properties": {name: {} for name in tool["parameters"]}} for tool in tools]
    entries = [
        Entry(ToolSpec(tool["name"], tool["description"], schema)) for tool, schema in zip(tools, schemas, strict=True)
    ]
    context = Context(Catalog(entries), Settings(embedder=embedder), for_build=True)
    return [finding.severity for finding in semantic_overlap(context)]


def peer(embedder: str, tools: list[Any]) -> list[Severity]:
    """An error for every pair whose descriptions have a high cosine."""
    vectors = load_embedder(embedder).embed([tool["description"] or "" for tool in tools])
    return [Severity.ERROR] * np.count_nonzero(np.triu(vectors @ vectors.T, 1) >= PEER_THRESHOLD)


def measure(method: Method, pairs: list[Any], servers: list[list[Any]]) -> None:
    judged = [(pair["label"] == "overlap", method([pair["a"], pair["b"]])) for pair in pairs]
    alarms = [method(tools) for tools in servers]
    positives = sum(is_overlap for is_overlap, _ in judged)
    for level, severities in LEVELS.items():
        flagged = [is_overlap for is_overlap, found in judged if severities.intersection(found)]
        counts = [sum(severity in severities for severity in found) for found in alarms]
        hits = sum(flagged)
        print(
            f"  {level:20} {len(flagged):7} {hits / max(len(flagged), 1):10.3f} {hits / positives:7.3f}"
            f" {2 * hits / (len(flagged) + positives):6.3f} {100 * sum(counts) / sum(map(len, servers)):21.2f}"
            f" {sum(map(bool, counts)):17}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--split", choices=("tune", "test"), default="test")
    parser.add_argument("--embedder", help="as the setting of that name")
    arguments = parser.parse_args()
    pairs = read_lines(arguments.data / f"pairs-{arguments.split}.jsonl")
    servers = [server["tools"] for server in read_lines(arguments.data / f"servers-{arguments.split}.jsonl")]
    methods: dict[str, Method] = {"no model": partial(ours, NO_MODEL)}
    if embedder := chosen_embedder(arguments.embedder, for_build=False):
        methods |= {embedder: partial(ours, embedder), "toollint 0.1.2's method": partial(peer, embedder)}
    positives, tools = sum(pair["label"] == "overlap" for pair in pairs), sum(map(len, servers))
    print(f"{arguments.split}: {len(pairs)} pairs, {positives} overlapping; {len(servers)} servers, {tools} tools")
    print(f"  {'':20} flagged  precision  recall     F1  alarms per 100 tools  servers with one")
    for name, method in methods.items():
        print(name)
        measure(method, pairs, servers)


if __name__ == "__main__":
    main()

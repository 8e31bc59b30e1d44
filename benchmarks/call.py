"""Measure the processor time that `contract.call` adds to a tool: `python benchmarks/call.py`.

It needs toollint-build, whose scan writes the contract.
"""

import argparse
import gc
import importlib
import statistics
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

import toollint
from toollint.builds.pipeline import validate_project

SOURCE = '''
from datetime import date
from pydantic import BaseModel, Field
from toollint import tool

class Guest(BaseModel):
    email: str = Field(description="The guest's email address.")
    seats: int = Field(1, description="How many seats they need.")

@tool
def search_menu(query: str, limit: int = 5) -> list[str]:
    """Find the dishes on the menu whose names match some words.

    Args:
        query: The words to look for.
        limit: The most dishes to give.
    """
    return [query]

@tool
def book_table(guest: Guest, day: date) -> date:
    """Reserve a table in the restaurant for one guest's party.

    Args:
        guest: Who is coming.
        day: The day of the visit.
    """
    return day
'''


def microseconds(function: Callable[[], object], calls: int) -> float:
    function()  # The first call imports and prepares.
    return statistics.median(timeit.repeat(function, gc.enable, time.process_time, 9, calls)) / calls * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=1000)
    calls = parser.parse_args().calls
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch) / "diner"
        package.mkdir()
        (package / "__init__.py").write_text(SOURCE, encoding="utf-8")
        (package.parent / "pyproject.toml").write_text('[project]\nname = "diner"\nversion = "1"\n', encoding="utf-8")
        (package / "tools.json").write_bytes(validate_project(package.parent).contract)
        sys.path.insert(0, scratch)
        contract, diner = toollint.load("diner"), importlib.import_module("diner")
    cases = {
        "search_menu": ('{"query": "soup", "limit": 3}', ("soup", 3)),
        "book_table": (
            '{"guest": {"email": "a@example.org", "seats": 2}, "day": "2030-05-06"}',
            (diner.Guest(email="a@example.org", seats=2), date(2030, 5, 6)),
        ),
    }
    print(f"{'added, in ms':14}{'validate':>10}{'call':>10}{'reply':>10}")
    for name, (text, values) in cases.items():
        direct = partial(getattr(diner, name), *values)
        assert contract.call(name, text) == direct()
        bare = microseconds(direct, calls)
        times = [
            microseconds(partial(each, name, text), calls)
            for each in (contract.validate, contract.call, contract.reply)
        ]
        print(f"{name:14}" + "".join(f"{(each - bare) / 1000:10.3f}" for each in times))


if __name__ == "__main__":
    main()

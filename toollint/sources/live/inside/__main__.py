"""Import modules, or list an object's tools, and write the answer as JSON: `ANSWER_FILE import|list NAME...`."""

import json
import os
import sys
import traceback
from importlib import import_module
from typing import Any


def _listing(reference: str) -> Any:
    module, _, attributes = reference.partition(":")
    value: Any = import_module(module)
    for attribute in filter(None, attributes.split(".")):
        if not hasattr(value, attribute):
            return {"error": f"{module} has no `{attributes}`"}
        value = getattr(value, attribute)
    listers = import_module(f"{__package__}.listers")
    try:
        return listers.list_object(value)
    except listers.NotListable as error:
        return {"error": str(error)}


def _main(answer_file: str, task: str, *names: str) -> None:
    del sys.argv[1:]  # A module may parse the command line as it is imported.
    status = 0
    try:
        answer = _listing(names[0]) if task == "list" else {"imported": [import_module(n).__name__ for n in names]}
        text = json.dumps(answer)
        with open(answer_file, "w", encoding="utf-8") as stream:
            stream.write(text)
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
        status = 1
    try:
        sys.stderr.flush()
    finally:
        os._exit(status)  # Shutdown code is no input, and the project's threads must not keep the process alive.


if __name__ == "__main__":
    _main(*sys.argv[1:])

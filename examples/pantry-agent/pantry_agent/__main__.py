"""The agent's side of a conversation: `python -m pantry_agent [TOOL JSON]...`.

The calls come from the command line, or from a short script, where a real agent would take them from its model.
"""

import sys

import toollint_runtime

SCRIPT = [
    ("store_groceries", '{"groceries": [{"name": "rice", "grams": "lots"}], "shelf": "cellar"}'),
    ("store_groceries", '{"groceries": [{"name": "rice", "grams": 500}], "shelf": null}'),
    ("plan_shopping", '{"recipe": [{"name": "rice", "grams": 200}], "servings": 4}'),
]


def main(words: list[str]) -> None:
    if len(words) % 2:
        sys.exit("Usage: python -m pantry_agent [TOOL JSON]...")
    contract = toollint_runtime.load("pantry_agent")
    tools = contract.export("anthropic")  # For client.messages.create(tools=tools, ...).
    print("Tools:", ", ".join(tool["name"] for tool in tools))
    for name, text in list(zip(words[::2], words[1::2], strict=True)) or SCRIPT:
        print(f"\n> {name} {text}\n{contract.reply(name, text).text}")


if __name__ == "__main__":
    main(sys.argv[1:])

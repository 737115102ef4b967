"""Showing a person text that a tool or an agent wrote."""

import json

from harness.governor.poison import INVISIBLE
from harness.values import Json


def visible(text: str) -> str:
    """`text` on one line, with whatever a terminal would hide or obey spelt out."""
    if text.isprintable() and not INVISIBLE.search(text):
        return text
    return "".join(
        char if char.isprintable() and not INVISIBLE.match(char) else char.encode("unicode_escape").decode()
        for char in text
    )


def describe_request(asked: Json) -> str:
    """Arguments are shown whole: the person is approving all of them."""
    whose = f"client {asked['client']}, " if asked["client"] else ""
    lines = [f"{asked['id']}  {asked['tool']}  ({whose}trace {asked['trace']}, in {asked['cwd']})"]
    lines += [f"  {name}: {json.dumps(value, ensure_ascii=False)}" for name, value in asked["arguments"].items()]
    lines += [f"  held by {', '.join(asked['rules'])}", *(f"    {reason}" for reason in asked["reasons"])]
    return "\n".join(map(visible, lines))

"""Read a screen's bindings, from which the footer, the help and the palette all come."""

from typing import NamedTuple

from textual.binding import Binding
from textual.dom import DOMNode


class Key(NamedTuple):
    keys: str
    name: str
    about: str
    action: str


def keys_of(node: DOMNode) -> list[Key]:
    """The bindings that have a tooltip, one for each action."""
    found: dict[str, Key] = {}
    for binding in Binding.make_bindings(node.BINDINGS):
        if binding.tooltip:
            shown = node.app.get_key_display(binding)
            if known := found.get(binding.action):
                shown = f"{known.keys} {shown}"
            found[binding.action] = Key(shown, binding.description, binding.tooltip, binding.action)
    return list(found.values())

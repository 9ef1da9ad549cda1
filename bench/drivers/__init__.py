"""How to run each real host against the stand-in model. Each module has a `DRIVER`."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from standin import Step


class Driver(NamedTuple):
    host: str  # As `somna setup` names it.
    # Given the scratch home, the project and the model's URL: write the host's settings, as its
    # user would have before `somna setup`, and give the variables that it needs.
    configure: Callable[[Path, Path, str], dict[str, str]]
    command: Callable[[str], list[str]]  # To run one prompt, with every tool allowed.
    read: Callable[[Path], Step]
    edit: Callable[[Path, str, str], Step]  # Replace one line by another.
    shell: Callable[[str], Step]
    recall: Callable[[str], Step]
    # Given a clone of this repository: the commands that install the plugin from it.
    install: Callable[[Path], list[list[str]]] = lambda clone: []
    plugin_recall: Callable[[str], Step] | None = None  # If the plugin's tool has another name.

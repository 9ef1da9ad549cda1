"""The colours, and remembering which the user chose."""

import os
from contextlib import suppress

from textual.theme import Theme

from somna import SomnaError, settings

DARK = Theme(
    name="somna-dark",
    primary="#7c9cf0",
    secondary="#4fb8b0",
    accent="#c792ea",
    success="#7fc77f",
    warning="#e5b455",
    error="#ee6f7c",
    foreground="#d5daea",
    background="#151824",
    surface="#1c2030",
    panel="#262b40",
    variables={"border-blurred": "#3a4160", "footer-background": "#262b40"},
)
LIGHT = Theme(
    name="somna-light",
    primary="#3b5fd0",
    secondary="#12827a",
    accent="#8d3fc4",
    success="#2c8a3c",
    warning="#c07a00",
    error="#d0303f",
    foreground="#242838",
    background="#fbfaf7",
    surface="#f1f0ec",
    panel="#e4e4e6",
    dark=False,
    variables={"border-blurred": "#c3c5d0", "footer-background": "#e4e4e6"},
)


def preferred() -> str:
    """The saved theme, or one to suit the terminal. The engine reports bad settings."""
    with suppress(SomnaError, OSError):
        if chosen := settings.load(settings.user_folder()).theme:
            return chosen
    is_light = os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
    return LIGHT.name if is_light else DARK.name


def remember(name: str) -> None:
    with suppress(SomnaError, OSError):
        settings.save(settings.user_folder(), "theme", name)

"""A place in a project's code: a folder, a file, or a symbol in one."""

from typing import NamedTuple


class Place(NamedTuple):
    path: str  # From the project's root, with forward slashes.
    symbol: str | None = None

    def __str__(self) -> str:
        return f"{self.path}::{self.symbol}" if self.symbol else self.path

    @property
    def name(self) -> str:
        """The last name of the symbol, or else of the path."""
        return leaf(self.symbol) if self.symbol else self.path.rpartition("/")[2]

    def holds(self, other: "Place") -> bool:
        """Whether the other place is this one, or lies inside it."""
        if self.symbol is None:
            return self.path == "." or f"{other.path}/".startswith(f"{self.path}/")
        return self.path == other.path and f"{other.symbol}.".startswith(f"{self.symbol}.")


def leaf(symbol: str) -> str:
    return symbol.rpartition(".")[2]


def owner(symbol: str) -> str:
    """The class or table that a symbol is in; empty at the top of a file."""
    return symbol.rpartition(".")[0]


def ends_with(symbol: str, tail: str) -> bool:
    return f".{symbol}".endswith(f".{tail}")

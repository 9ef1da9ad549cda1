"""Rows that GitHub Actions shows as notes at the lines of a pull request."""

from somna.text.inert import inert
from somna_cli.command import option
from somna_cli.output import Row, row

FORMAT = option(
    "--format", "`github` prints annotations for GitHub Actions.", choices=("text", "github")
)

_IN_MESSAGES = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTIES = _IN_MESSAGES | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(level: str, title: str, message: str, path: str | None, line: int | None) -> Row:
    """`level` is `error`, `warning` or `notice`. The runner also obeys `##[` within a line."""
    given = {"file": path, "line": path and line, "title": title}
    properties = (f"{k}={inert(str(v)).translate(_IN_PROPERTIES)}" for k, v in given.items() if v)
    command = f"::{level} {','.join(properties)}::{inert(message).translate(_IN_MESSAGES)}"
    return row(command.replace("##[", "## ["))

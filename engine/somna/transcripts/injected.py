"""Telling what a person typed from what a host, a hook or Somna put into the same message."""

import re

# Only known tags are dropped, because people also paste markup of their own.
_TAGS = (
    r"system[-_](?:reminder|notification|instruction)|ide_\w+|local-command-\w+|somna[\w-]*"
    r"|(?:task|bash|agent|subagent)[-_]notification|teammate-message|[\w-]+-hook|hook_(?:context|prompt)"
    r"|(?:environment|session)_context|user_(?:instructions|shell_command|action)|turn_aborted"
    r"|current_datetime|skill(?:-context)?|INSTRUCTIONS"
)
_OPENING = re.compile(rf"<({_TAGS})(?: [^<>]{{0,1000}})?>|<!-- somna:begin")


def without_injected(text: str) -> str:
    kept = []
    position = 0
    unclosed = set()
    for match in _OPENING.finditer(text):
        closing = f"</{match[1]}>" if match[1] else "somna:end -->"
        if match.start() < position or closing in unclosed:
            continue
        end = text.find(closing, match.end())
        if end >= 0:
            kept.append(text[position : match.start()])
            position = end + len(closing)
        elif match.start() == 0:
            return ""
        else:
            unclosed.add(closing)
    return ("".join(kept) + text[position:]).strip()


def without_notes(output: str) -> str:
    """A tool's output, without what Somna's adapter put at its end."""
    printed, opening, _ = f"\n\n{output}".rpartition("\n\n<somna>\n")
    return printed[2:] if opening and output.endswith("\n</somna>") else output


def inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()

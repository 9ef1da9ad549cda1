"""The working agreement with agents. Rule files, the MCP server and the skill all give this one."""

ORDERS = """\
This project has a long-term memory. Use Somna's MCP tools, or else these commands with \
`--agent YOUR_NAME`.

- Before you say that you don't know, or explore at length: `somna recall "question"`. \
Before you change a file: `somna about PATH`.
- Save what will last, one fact each (decisions with reasons, conventions, gotchas, commands): \
`somna remember "fact" --cite PATH::SYMBOL`. Never save secrets, personal data, guesses, progress \
notes, or what the code plainly says. If it repeats or outdates another: `--replaces ID`.
- When a memory helped: `somna confirm ID`.
- When one is wrong, don't add a second: `somna correct ID "what is true"`.
- When one is stale or doubted, check the code, then `somna verify ID` or correct it.
"""

# Lines that earlier releases wrote into rule files, and that must not be taken for the user's.
FORMER_ORDERS = """\
- Save what will last, one fact each (decisions with reasons, conventions, gotchas, commands): \
`somna remember "fact"`. Never save secrets, personal data, guesses, progress notes, or what the \
code plainly says.
- A stale memory's code has changed. Check it, then `somna verify ID` or correct it.
"""

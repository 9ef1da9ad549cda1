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

DISTIL_ORDERS = """\
Read this stretch of the project's history. If it holds something that will matter in later \
sessions (a decision with its reason, a dead end, a gotcha, a rule that the user gave), `remember` \
each as one fact that stands alone, with its ref as `passage` and a few of its exact words as \
`quotation`. Save how the matter ended, never an idea that was dropped as if it held. Most \
stretches hold nothing: skip progress notes, and what the code plainly says.
"""

# Lines that earlier releases wrote into rule files, and that must not be taken for the user's.
FORMER_ORDERS = """\
- Save what will last, one fact each (decisions with reasons, conventions, gotchas, commands): \
`somna remember "fact"`. Never save secrets, personal data, guesses, progress notes, or what the \
code plainly says.
- A stale memory's code has changed. Check it, then `somna verify ID` or correct it.
"""

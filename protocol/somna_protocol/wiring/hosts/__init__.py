"""The hosts: how to tell that each is installed, and what goes into which of its files."""

from somna_protocol.wiring.hosts import hooked, scripted, served

HOSTS = hooked.HOSTS | scripted.HOSTS | served.HOSTS
ALIASES = {"claude-code": "claude", "gemini-cli": "gemini", "code": "vscode", "vs-code": "vscode"}

"""Shell completion, generated from the commands."""

import argparse
import sys

from somna_cli import parser
from somna_cli.command import Call, Command, option

SHELLS = ("bash", "zsh", "fish", "tcsh", "powershell")


def _print_script(call: Call) -> None:
    import shtab

    from somna_cli.catalogue import COMMANDS

    root = argparse.ArgumentParser("somna")
    root.add_argument("--version", action="store_true", help="Print the version.")
    for name, settings in parser.COMMON:
        action = root.add_argument(name, **settings)
        if name == "-C":
            vars(action)["complete"] = shtab.DIRECTORY
    levels = {"": root.add_subparsers(dest="command")}
    groups = {name.rpartition(" ")[0] for name in COMMANDS}
    for command in COMMANDS.values():
        group, _, name = command.name.rpartition(" ")
        if group not in levels:
            parent = levels[""].choices.get(group) or levels[""].add_parser(group)
            levels[group] = parent.add_subparsers(dest="subcommand")
        if command.name in groups:  # Its argument would hide the commands under it.
            command = command._replace(arguments=())
        parser.describe(levels[group].add_parser(name, help=command.summary), command)
    sys.stdout.write(shtab.complete(root, call.options["shell"]) + "\n")


COMPLETION = Command(
    "completion",
    None,
    options=[option("shell", f"One of: {', '.join(SHELLS)}.", metavar="SHELL", choices=SHELLS)],
    run=_print_script,
    about="Print a completion script for a shell.",
    examples=[
        "somna completion bash > ~/.local/share/bash-completion/completions/somna",
        'somna completion zsh > "${fpath[1]}/_somna"',
        "somna completion fish > ~/.config/fish/completions/somna.fish",
    ],
)

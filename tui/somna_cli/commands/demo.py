"""The command that starts the tour."""

from somna_cli.command import Call, Command, option


def _run(call: Call) -> None:
    from somna_cli.tour import give_tour

    give_tour(call.options.get("folder"))


DEMO = Command(
    "demo",
    None,
    options=[
        option("folder", "A new folder to keep the sample project in.", metavar="FOLDER", nargs="?")
    ],
    run=_run,
    about="See Somna at work on a sample project. Your own memories are not touched.",
)

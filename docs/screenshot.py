"""Draw the README's picture of the TUI. It needs the encoder, and the font DejaVu Sans Mono."""

import asyncio
import os
import tempfile
from pathlib import Path

import resvg_py

from somna import Brain
from somna_cli.demo import sample, story
from somna_tui.app import SomnaApp

QUESTION = "how many free minutes does a ride get?"


async def picture(folder: Path) -> str:
    app = SomnaApp(folder)
    try:
        async with app.run_test(size=(124, 33)) as pilot:
            await pilot.press(*QUESTION)
            await pilot.pause(2)
            return app.export_screenshot()
    finally:
        app.engine.close()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(SOMNA_HOME=f"{scratch}/home", SOMNA_BY="demo")
        os.environ.pop("NO_COLOR", None)
        folder = Path(scratch, "pedal")
        sample.make_project(folder)
        with Brain(folder) as brain:
            brain.init()
        story.live(folder)
        svg = asyncio.run(picture(folder)).replace("Fira Code", "DejaVu Sans Mono")
    Path(__file__).with_name("tui.png").write_bytes(bytes(resvg_py.svg_to_bytes(svg_string=svg)))


if __name__ == "__main__":
    main()

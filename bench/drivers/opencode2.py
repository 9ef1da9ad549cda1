import json

from drivers import Driver
from drivers.opencode1 import configure
from standin import Step

DRIVER = Driver(
    "opencode",
    configure,
    lambda prompt: ["opencode2", "run", "--standalone", "--auto", prompt],
    lambda file: Step("read", {"path": str(file)}),
    lambda file, old, new: Step("edit", {"path": str(file), "oldString": old, "newString": new}),
    lambda line: Step("shell", {"command": line}),
    # It offers a server's tools only to scripts.
    lambda query: Step(
        "execute", {"code": f"return await tools.somna.recall({json.dumps({'query': query})})"}
    ),
)

"""Somna where the default encoding is not UTF-8."""

from support import write

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_a_file_that_the_locale_cannot_name_never_costs_a_write(somna, repo, fares):
    write(repo, "größe.py", "SIZE = 1\n")
    text = "`ride_fare` is in € cents."
    memory = somna.json("remember", stdin=text, env=ASCII)["memory"]
    assert (memory["text"], [each["symbol"] for each in memory["anchors"]]) == (text, ["ride_fare"])

"""Both errors of the secret check: false alarms on real text, and misses on made-up credentials.

    python bench/leaks.py CLONE TRANSCRIPTS [--against OLD_SECRETS_PY] [--tuning]

The texts are split in two by a hash. Rules are tuned on one half, and reported on the other.
Nothing of them is printed, since an alarm may be a real credential.
"""

import argparse
import random
import re
import runpy
import subprocess
import sysconfig
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits

from scratch import line
from somna.text import secrets, vendors
from somna.transcripts import hosts

ALPHABETS = {
    "a": ascii_letters + digits,
    "b": ascii_letters + digits + "+/",
    "u": ascii_letters + digits + "_-",
    "l": ascii_lowercase + digits,
    "c": ascii_uppercase + "234567",
    "h": "0123456789abcdef",
    "d": digits,
}
# `<a36>` is 36 characters of alphabet `a`. No checksum is valid.
TOKENS = """
    AKIA<c16> ghp_<a36> glpat-<u20> xoxb-<d12>-<d13>-<a24> sk_live_<a24> AIza<u35> npm_<a36>
    sk-ant-api03-<u93>AA hf_<a34> SG.<u22>.<u43> dop_v1_<h64> shpat_<h32> lin_api_<a40> dapi<h32>
    dp.pt.<a43> PMAK-<h24>-<h34> pul-<h40> rubygems_<h48> glsa_<a32>_<h8> pscale_tkn_<a43>
    sq0atp-<u22> sntryu_<h64> xkeysib-<h64>-<a16> NRAK-<c27> pplx-<a48> r8_<a37> xai-<a80>
    tskey-api-<a12>-<a32> nvapi-<u64> figd_<u40> sbp_<h40> ntn_<d11><a35> ATATT3<u186>
    pat<a14>.<h64> CLOJARS_<l60> pnu_<a36> dt0c01.<c24>.<c64> AKCp<a69> tvly-<a32> <h32>-us<d2>
"""
SETTINGS = [
    *("API_KEY={}", "export SERVICE_TOKEN={}", '"client_secret": "{}"', "the api key is {}"),
    *("Authorization: Bearer {}", "deploy --token {}", "DD_APP_KEY={}", "the token {}"),
]
PASSWORDS = [
    *("DB_PASSWORD={}", "password: {}", "the password is {}", "the password {}"),
    *("we set the password to {}", "postgres://app:{}@db/main", "mysql -u root -p{} shop"),
    *("sshpass -p {} ssh box", "redis-cli -h cache -a {}", "docker login -u ci -p {}"),
    *("CREATE USER app IDENTIFIED BY '{}'", "curl -u admin:{} box", "log in as admin / {}"),
]


def made_up(shape: str, chance: random.Random) -> str:
    return re.sub(
        r"<(\w)(\d+)>", lambda m: "".join(chance.choices(ALPHABETS[m[1]], k=int(m[2]))), shape
    )


def credentials(chance: random.Random) -> dict[str, list[tuple[str, str]]]:
    """By kind, each as it is written and its value."""

    def written(forms: list[str], values: Callable[[], list[str]]) -> list[tuple[str, str]]:
        return [(form.format(v), v) for form in forms for _ in range(10) for v in values()]

    def word() -> str:
        return chance.choice(("hunter", "Summer", "dragon", "letmein", "Tr0ub4dor"))

    return {
        "vendors' tokens": written(
            ["use {}"], lambda: [made_up(s, chance) for s in TOKENS.split()]
        ),
        "named keys": written(SETTINGS, lambda: [made_up(s, chance) for s in ("<h32>", "<a40>")]),
        "passwords": written(
            PASSWORDS, lambda: [made_up(s, chance) for s in ("<a11><d1>", f"{word()}<d2>")]
        ),
        "passwords of letters": written(
            PASSWORDS, lambda: [chance.choice(("swordfish", "opensesame"))]
        ),
    }


def texts(clone: Path, transcripts: Path) -> Iterator[tuple[str, str]]:
    for name in ("stdlib", "purelib"):
        for file in sorted(Path(sysconfig.get_path(name)).rglob("*")):
            if file.is_file() and (
                file.suffix in (".py", ".md", ".rst") or file.name == "METADATA"
            ):
                content = file.read_text("utf-8", errors="replace")
                for prose in content.split('"""')[1::2] if file.suffix == ".py" else [content]:
                    yield from (("docs", each) for each in prose.split("\n\n") if len(each) > 40)
    log = subprocess.check_output(["git", "log", "-z", "--format=%B"], cwd=clone)
    yield from (("commits", message) for message in log.decode(errors="replace").split("\0"))
    for file in sorted(transcripts.glob("*.jsonl")):
        for batch in hosts.read(found, None) if (found := hosts.log_at(file, file.stem)) else ():
            yield from (
                (e.kind, e.text) for e in batch.entries if e.kind in ("typed", "answer", "command")
            )


def half(clone: Path, transcripts: Path, *, tuning: bool) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for kind, text in dict.fromkeys(texts(clone, transcripts)):
        if zlib.crc32(text.encode(errors="replace")) % 2 == tuning:
            found.setdefault(kind, []).append(text)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("--against", help="Another version of text/secrets.py.")
    parser.add_argument("--tuning", action="store_true")
    given = parser.parse_args()
    versions = [*([runpy.run_path(given.against)] if given.against else []), vars(secrets)]
    finders = [each.get("find_new_secret", each["find_secret"]) for each in versions]
    blankers = [each["blank_secrets"] for each in versions]
    real, chance = (
        half(given.clone, given.transcripts, tuning=given.tuning),
        random.Random(given.tuning),
    )
    print(
        line(
            "alarms",
            "texts",
            *["refused"] * len(versions),
            *["blanked"] * len(versions),
            "load rules",
        )
    )
    for kind, some in real.items():
        refused = (sum(bool(find(text)) for text in some) for find in finders)
        blanked = (sum(blank(text) != text for text in some) for blank in blankers)
        print(line(kind, len(some), *refused, *blanked, sum(map(vendors.may_hold_token, some))))
    prose = [t for t in real["commits"] if t.strip() and not any(find(t) for find in finders)]
    print(
        line(
            "misses",
            "texts",
            *["accepted"] * len(versions),
            *["unblanked"] * len(versions),
            "new misses",
        )
    )
    for kind, cases in credentials(chance).items():
        set_in = [
            (f"{chance.choice(prose).splitlines()[0]}, so {said} for now.", value)
            for said, value in cases
        ]
        missed = [{text for text, _ in set_in if not find(text)} for find in finders]
        left = (sum(value in blank(text) for text, value in set_in) for blank in blankers)
        print(line(kind, len(set_in), *map(len, missed), *left, len(missed[-1] - missed[0])))


if __name__ == "__main__":
    main()

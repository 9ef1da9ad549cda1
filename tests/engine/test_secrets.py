import pytest

from somna import Brain, NewMemory
from support import add, fails, files_holding

# Joined here, so that no scanner takes this file for a leak.
NOISE = "Zq7" + "Xw4Kp9Tm2Vb8Nc5Rd1Hs6Jf3Lg0YuAeQiO"
SECRETS = [
    "AKIA" + NOISE[:16].upper(),
    "ghp_" + NOISE,
    "github_pat_" + NOISE,
    "glpat-" + NOISE,
    "xoxb-" + "1234567890-" + NOISE,
    "sk_live_" + NOISE,
    "sk-ant-api03-" + NOISE,
    "AIza" + NOISE,
    "hf_" + NOISE,
    "npm_" + NOISE,
    f"eyJ{NOISE}.eyJ{NOISE}.{NOISE}",
    "-----BEGIN OPENSSH " + f"PRIVATE KEY-----\n{NOISE}",
    f"postgres://app:{NOISE[:9]}@db.example.com/main",
    "DB_PASSWORD=" + "swordfish",
    "DB_PASSWORD=" + "Xk9(pq2Lm!z",
    "DB_PASSWORD=" + "my_s3cret_pw99",
    "DB_PASSWORD=" + "Summer.Rain",
    f"postgres://app:ab/{NOISE[:9]}@db.example.com/main",
    f"psql --password {NOISE[:9]}",
    f"curl -u admin:{NOISE[:9]} https://example.com",
    f'"client_secret": "{NOISE}"',
    f"Authorization: Bearer {NOISE}",
    f"the admin password is {NOISE[:10]}",
]
TOKEN = "ghp_" + NOISE
WRITES = {
    "text": lambda brain, id, other: brain.remember(f"Use {TOKEN}"),
    "user text": lambda brain, id, other: brain.remember(TOKEN, scope="user"),
    "title": lambda brain, id, other: brain.remember("x", title=TOKEN),
    "tag": lambda brain, id, other: brain.remember("x", tags=[TOKEN]),
    "alias": lambda brain, id, other: brain.remember("x", aliases=[TOKEN]),
    "session": lambda brain, id, other: brain.remember("x", session=TOKEN),
    "batch": lambda brain, id, other: brain.remember_many([NewMemory("x"), NewMemory(TOKEN)]),
    "correction": lambda brain, id, other: brain.correct(id, TOKEN),
    "new title": lambda brain, id, other: brain.update(id, title=TOKEN),
    "new tag": lambda brain, id, other: brain.tag(id, [TOKEN]),
    "relation": lambda brain, id, other: brain.link(id, other, TOKEN),
    "dispute": lambda brain, id, other: brain.confirm([id], wrong=True, reason=TOKEN),
    "forgetting": lambda brain, id, other: brain.forget(id, reason=TOKEN),
}


@pytest.mark.parametrize("secret", SECRETS)
def test_a_credential_is_refused_and_not_repeated(brain, secret):
    with fails("secret", "seems to hold") as caught:
        brain.remember(f"For the deploy, use {secret} as before.")
    assert secret[-8:] not in caught.value.message


@pytest.mark.parametrize("path", WRITES)
def test_no_write_path_lets_a_secret_reach_a_file(brain, tmp_path, path):
    ids = add(brain, "one"), add(brain, "two")
    with fails("secret"):
        WRITES[path](brain, *ids)
    assert len(brain.log().events) == 2
    assert files_holding(tmp_path, NOISE) == []


def test_the_author_is_checked_too(repo):
    with Brain(repo, by=TOKEN) as brain, fails("secret", "author"):
        brain.remember("x")


@pytest.mark.parametrize(
    "text",
    [
        "We moved to uv on 2026-03-14",
        "The limit is 104857600 bytes",
        "The loader reads `api_key = os.environ['KEY']`",
        "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "The remote is git@github.com:acme/shop.git, or ssh://git@example.com:22/shop",
        "Set DB_PASSWORD=$DB_PASSWORD or DB_PASSWORD=<yours>",
        "Connect with postgres://user:${PASSWORD}@localhost/db",
        "The password is hashed with Argon2id",
        "The token is valid for 15 minutes; max_tokens=4096",
        "Request 550e8400-e29b-41d4-a716-446655440000 timed out",
        "We chose sk-learn-compatible-estimators over the others",
        "Call connect(user=user, password=db_password) to log in",
        "Paginate with page_token=next_page_token",
        'fetch uses credentials: "same-origin" for all calls',
        "The k8s secret is billing-db-creds-v2",
        "See http://localhost:8080/users/@me, and run docker with -u 1000:1000",
        "The API key is in ~/.config/shop/key",
    ],
)
def test_what_only_resembles_a_secret_is_stored_intact(brain, text):
    assert brain.remember(text).memory.text == text

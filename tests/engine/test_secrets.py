import re
import subprocess
import sys
from functools import partial

import pytest

from somna import Brain, NewMemory
from somna.text.secrets import blank_secrets
from support import add, fails, files_holding, texts
from team import Team

# Joined here, so that no scanner takes this file for a leak.
NOISE = "Zq7" + "Xw4Kp9Tm2Vb8Nc5Rd1Hs6Jf3Lg0YuAeQiO"
HEX = "0f3a9c71" + "d2e84b56a7c09e13f5b2d864"
HARMLESS = "The demo has the password " + "hunter2"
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
    "the password " + "hunter2",
    "set the password to " + "Summer2024",
    "mysql -u root -p" + "swordfish",
    "mysqldump -h db shop -p" + "'sword fish'",
    "sshpass -p " + "swordfish",
    "redis-cli -h cache -a " + "swordfish",
    "CREATE USER app IDENTIFIED BY " + "'swordfish'",
    f"deploy --token {HEX}",
    f"the token {HEX}",
    "password=" + "john.doe1",
    "token: " + "super-secret-123",
    "dapi" + HEX,  # Only the library knows these.
    f"pul-{HEX}{HEX[:8]}",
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
        "api_key = settings.PAYMENT_API_KEY_V2",
        "api_key=self.config.api_key_v2",
        "design token: color-primary-500",
        "Run mysql -u root -p shop, and type the password when asked",
        'Run mysql -p"$DB_PASSWORD" or mysql -h db -P3306 && mkdir -pv out',
        "The password reset-v2 flow is in password login.py:12",
        "Page with --next-token 9f4d9f69-275a-41fe-b58e-2b837b",
        f"The request id was {NOISE}",
    ],
)
def test_what_only_resembles_a_secret_is_stored_intact(brain, text):
    assert brain.remember(text).memory.text == text


@pytest.mark.parametrize("secret", [s for s in SECRETS if "PRIVATE" not in s])
def test_a_credential_is_blanked(secret):
    value = re.findall(r"\w{4,}", secret.partition("@db")[0].partition(" https")[0])[-1]
    blanked = blank_secrets(f"Ran {secret} as before.")
    assert (value in blanked, blanked.endswith(" as before.")) == (False, True)


def test_names_and_hashes_are_not_blanked():
    text = f"TestGetIDForNewUserOrFail, {HEX}{HEX[:8]} and /tmp/build/{HEX}/base64encodedValue2"
    assert blank_secrets(text) == text


def test_the_vendors_rules_are_loaded_only_for_a_word_that_could_be_a_token(repo):
    script = f"""if True:
        import sys, somna
        with somna.Brain(".", session="ses_{NOISE}") as brain:
            for text in ("Fixed in {HEX}{HEX[:8]}", "The request id was {NOISE}"):
                brain.remember(text)
                print("kingfisher_sdk" in sys.modules)
    """
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=repo, text=True)
    assert printed.split() == ["False", "True"]


def test_a_person_overrides_a_refusal_and_an_agent_cannot(somna, repo):
    assert "--not-secret" in somna.error("remember", HARMLESS)["message"]
    with Brain(repo, agent=True) as agent:
        with fails("secret") as caught:
            agent.remember(HARMLESS)
        assert "not-secret" not in caught.value.message
        with fails("refused", "for a person"):
            agent.remember(HARMLESS, not_secret=True)
        with fails("refused", "for a person"):
            agent.remember_many([NewMemory("x"), NewMemory(HARMLESS, not_secret=True)])
    memory_id = somna.add(HARMLESS, "--not-secret")
    assert somna.json("show", memory_id)["memory"]["text"] == HARMLESS
    assert somna.error("remember", f"Also {TOKEN}")["code"] == "secret"


def test_an_override_in_a_batch_is_for_its_own_memory(brain):
    with fails("secret", r"memories\[1\]"):
        brain.remember_many([NewMemory(HARMLESS, not_secret=True), NewMemory(TOKEN)])
    assert len(brain.remember_many([NewMemory(HARMLESS, not_secret=True), NewMemory("x")]).ids) == 2


def test_an_overridden_memory_can_be_worked_on(brain, repo, tmp_path):
    brain.init(no_model=True)
    first = add(brain, HARMLESS, title=HARMLESS, tags=["token=" + "abcdefgh1"], not_secret=True)
    brain.export()
    assert HARMLESS in (repo / "AGENTS.md").read_text()
    brain.append(first, "It is reset nightly.")
    with fails("secret"):
        brain.append(first, TOKEN)
    brain.vault(str(tmp_path / "vault"))
    [file] = (tmp_path / "vault").glob("*.md")
    file.write_text(
        file.read_text().replace("nightly", "weekly").replace("tags:\n", "tags:\n  - ci\n")
    )
    assert not [each.note for each in brain.vault(str(file.parent)).changes if each.note]
    file.write_text(f"{(edited := file.read_text())}\n{TOKEN}")
    [refusal] = brain.vault(str(file.parent)).changes
    assert (refusal.action, "--not-secret" in refusal.note) == ("skipped", True)
    file.write_text(edited)
    brain.rebuild()
    [memory] = brain.list().memories
    assert ("weekly" in memory.text, "ci" in memory.tags) == (True, True)
    assert brain.promote(memory.id).memory.text == memory.text


def test_each_copy_overrides_for_itself(tmp_path):
    with Team(tmp_path) as team:
        ann, bob, eve = map(team.clone, ("ann", "bob", "eve"))
        text = "The fixtures have DB_PASSWORD=" + "swordfish"
        add(ann, text, not_secret=True)
        add(ann, HARMLESS, not_secret=True)  # As a release with fewer rules would have stored it.
        ann.sync()
        dump = ann.dump(str(tmp_path / "dump.jsonl")).path
        for brain, take in ((bob, bob.sync), (eve, partial(eve.load, dump))):
            [kept_out] = take().quarantined
            assert "--not-secret" in kept_out.cause
            assert texts(brain.list().memories) == [HARMLESS]
            assert take(not_secret=True).quarantined == []
            assert sorted(texts(brain.list().memories)) == sorted([text, HARMLESS])
            assert not [check for check in brain.doctor().checks if "kept out" in check.detail]

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clashes
from somna.clash.claims import claims_in
from somna.clash.judge import compare
from somna.clash.sameness import say_the_same
from support import ROOT


def clash(first, second, cosine=0.8):
    return compare(first, second, cosine)


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ("The timeout is 30s.", "The timeout is two minutes.", ("30 s", "two minutes")),
        ("We require Python 3.1.", "We require Python 3.11.", ("3.1", "3.11")),
        ("The launch is on 2026-03-14.", "The launch is on 2026-04-01.", None),
        ("Backups run daily.", "Backups run weekly.", ("daily", "weekly")),
        ("We use npm.", "We use pnpm.", ("npm", "pnpm")),
        ("Use pnpm", "Use yarn", ("pnpm", "yarn")),
        ("Indent with tabs", "Indent with spaces", ("tabs", "spaces")),
        ("Prefer single quotes", "Prefer double quotes", ("single", "double")),
        ("The queue uses Redis.", "The queue uses RabbitMQ.", ("Redis", "RabbitMQ")),
        ("Vite is the bundler.", "Webpack is the bundler.", ("Vite", "Webpack")),
        ("Always squash commits.", "Never squash commits.", ("", "Never")),
        ("Use tabs, not spaces.", "Use spaces, not tabs.", None),
        ("Caching is enabled.", "Caching is disabled.", ("", "disabled")),
        ("The API is public.", "The API is private.", ("public", "private")),
        ("Jobs run on Celery.", "We moved off Celery for jobs.", None),
        ("Commands get no process group.", "Commands run in their own process group.", None),
        ("The API has no rate limit.", "The API has a rate limit of 100 requests.", None),
        ("Pages are rendered on the server.", "Pages are rendered on the client.", None),
        ("Note: uploads are retried 3 times", "Note: uploads are retried 5 times", ("3", "5")),
        ("Port: 8080", "Port: 9090", ("8080", "9090")),
        ("Das Limit ist 10 MB.", "Das Limit ist 20 MB.", None),
        ("备份保留7天。", "备份保留30天。", ("7", "30")),
    ],
)
@pytest.mark.parametrize("cosine", [0.8, None])
def test_what_clashes(first, second, words, cosine):
    found = clash(first, second, cosine)
    assert found
    assert clash(second, first, cosine)
    assert words in (None, found)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Staging has 2 workers.", "Production has 8 workers."),
        ("Debugging is on in staging.", "Debugging is off in production."),
        ("The timeout is 30 seconds.", "The timeout is 5 seconds in CI."),
        ("Logs are kept for two weeks.", "Logs are kept for 14 days."),
        ("We require Python 3.11.", "We require Python 3.11.7."),
        ("It supports Python 3.11.", "It supports Python 3.12."),
        ("`get_user` retries 3 times.", "`get_users` retries 5 times."),
        ("Ticket 17 is closed.", "Ticket 18 is closed."),
        ("Service A listens on port 80.", "Service B listens on port 81."),
        ("The queue was Redis.", "The queue is NATS."),
        ("We moved from pip to uv.", "Dependencies are managed with uv."),
        ("Never commit secrets.", "Secrets must not be committed."),
        ("The team forbids `as` casts", "`as` casts are not allowed"),
        ("Don't use barrel files.", "Barrel files are discouraged."),
        ("The SDK uses Zod v4.", "The SDK uses three layers."),
        ("Server code lives in `packages/server`.", "Client code lives in `packages/client`."),
        ("Before committing: run the linter", "Before committing: run the tests"),
        ("Key commands: `make test`", "Key commands: `make lint`"),
        ("Prices are stored in cents.", "We store prices in cents, not dollars."),
        ("Run the tests before committing.", "Don't commit until you have run the tests."),
        ("The API is not private.", "The API is public."),
        ("Staging runs on ECS. The timeout is 5s.", "Search runs on ECS. The timeout is 9s."),
    ],
)
def test_what_does_not(first, second):
    assert (clash(first, second), clash(second, first)) == (None, None)


WORDS = """not is a A only moved off from 3 1.2.3 9pm day , ; : ` = Redis NATS uses we The MAX_X if
           no longer dropped . 不 der ² ٣ - half an hour over without"""
TEXTS = st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join) | st.text(max_size=30)


@settings(max_examples=1000, deadline=None)
@given(TEXTS, TEXTS, st.sampled_from([None, 0.9]))
def test_no_text_breaks_it_or_clashes_with_itself(first, second, cosine):
    clash(first, second, cosine)
    say_the_same(claims_in(first), claims_in(second), cosine)
    assert len(claims_in(first)) > 1 or clash(first, first, cosine) is None


def test_the_figures_on_devmem_hold(encoder):
    pairs = clashes.score(ROOT / "bench/data/devmem/pairs.jsonl", encoder)
    assert pairs["conflict flagged"] >= 0.75 * pairs["conflict"]
    others = pairs["duplicate"] + pairs["compatible"]
    assert pairs["duplicate flagged"] + pairs["compatible flagged"] <= 0.2 * others
    assert pairs["conflict merged"] == pairs["compatible merged"] == 0
    assert clashes.score(ROOT / "bench/data/devmem/memories.jsonl", encoder)["stray flagged"] <= 4

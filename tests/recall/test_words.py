import pytest

from somna import Brain, NewMemory
from support import add, make_repo, recalled

LONG = " ".join(f"Step {n} of the runbook is routine." for n in range(400)) + " Finally, zeppelin"
# Each memory, and the questions that must put it first.
CASES = {
    "The codec is written in C++": ["C++", "c++ codec"],
    "The launcher is written in C#": ["C#"],
    "The proxy is written in Go": ["Go"],
    "Install with uv": ["uv"],
    "Login lives in src/api/auth.py": ["src/api/auth.py", "auth.py", "api/auth"],
    "RFC-042 covers sharding": ["RFC-042", "rfc 042"],
    "RFC-043 covers caching": ["RFC-043"],
    "The uploader won't retry on 413": ["won't retry", "won’t retry", "413"],
    'Escape " in headers': ['"'],
    "Precedence: a AND (b OR c)": ["a AND (b"],
    LONG: ["zeppelin"],
    "fetchUserProfile is memoised": ["fetch_user_profile", "user profile", "FetchUserProfile"],
    "We need Python 3.11": ["3.11"],
    "Port 311 is reserved": ["311"],
    "Migrations are squashed quarterly": ["migrating", "migartions", "migra", "squash"],
    "Kubernetes pods restart nightly": ["kuberntes", "kube"],
    "The café façade uses İzmir tiles": ["CAFE facade", "izmir"],
    "تُخزَّن الفواتير في قاعدة البيانات": ["فواتير", "وبيانات"],
    "تم إيقاف الأرشفة": ["ايقاف ارشفه"],
    "数据库每天凌晨备份": ["什么时候备份数据库", "备份"],
    "デプロイは金曜日に行わない": ["金曜日のデプロイ"],
    "로그는 일주일 동안 보관된다": ["로그 보관"],
    "ระบบสำรองข้อมูลทุกคืน": ["สำรองข้อมูล"],
    "Сборка запускается на серверах": ["сервер сборки"],
    "Invoices are numbered per tenant": ["Could somebody remind me how our invoices get numbered?"],
}


@pytest.fixture(scope="module", params=["words", "encoder"])
def stocked(request, tmp_path_factory):
    model = request.getfixturevalue("encoder") if request.param == "encoder" else "none"
    scratch = tmp_path_factory.mktemp("stocked")
    with Brain(make_repo(scratch / "repo"), home=scratch / "home", model=model) as brain:
        brain.remember_many([NewMemory(text) for text in CASES])
        yield brain


@pytest.mark.parametrize("question", [question for asked in CASES.values() for question in asked])
def test_found_where_stored(stocked, question):
    [expected] = [text for text, asked in CASES.items() if question in asked]
    assert recalled(stocked, question)[:1] == [expected]


@pytest.mark.parametrize("question", ["*", "NEAR(", "'; --", "\\", "%", "col:", "\0", "[^"])
def test_no_question_is_a_syntax_error(stocked, question):
    assert not stocked.recall(question).confident


def test_an_unrelated_question_gets_no_hits(stocked):
    result = stocked.recall("What is the capital of Peru?")
    assert (result.hits, result.confident) == ([], False)


def test_a_rare_word_counts_for_more_than_a_common_one(brain):
    brain.remember_many([NewMemory(f"The service number {n} is slow") for n in range(20)])
    add(brain, "Kafka is slow")
    assert recalled(brain, "Kafka service")[0] == "Kafka is slow"


def test_a_title_outweighs_a_tag_which_outweighs_the_body(brain):
    add(brain, "first", title="Retention")
    add(brain, "second", tags=["retention"])
    add(brain, "third retention")
    assert recalled(brain, "retention") == ["first", "second", "third retention"]

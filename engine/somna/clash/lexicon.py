"""The closed classes of words that statements are compared by."""

from itertools import permutations

from somna.text.scripts import stem

# Words on one line count as the first of them.
_SYNONYMS = """
    expiry expire expires expired valid lasts ttl lifetime retention retained
    store stores stored save saves saved keep keeps kept hold holds held persisted
    limit limits limited cap caps capped max maximum
    minimum min
    require requires required need needs needed
    delete deletes deleted erase erased
    repository repo
    configuration config
    database db
    production prod
    development dev
    staging
    postgres postgresql
    mongo mongodb
    kubernetes k8s
    node nodejs node.js
    nextjs next.js
    written rewritten
"""
_KEYS = {word: line.split()[0] for line in _SYNONYMS.strip().splitlines() for word in line.split()}


def key_of(word: str) -> str:
    """A stem, except that `production` is not `product`."""
    return _KEYS.get(word.lower()) or stem(word)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(key_of, text.split()))


AUXILIARIES = _words(
    "is are am was were be been has have had do does did can could may might must shall should "
    "will would get gets"
)
COPULAS = _words("is are be = :")
FINITE = AUXILIARIES | COPULAS
SPEAKERS = _words("we i you user team")
PRONOUNS = _words("it they he she this these those them")
PREPOSITIONS = _words(
    "in on at for to from with by of into via through over under as within after before during "
    "per between behind inside outside across against about"
)
CONDITIONS = _words("if when whenever unless except once while until during")
SUBORDINATORS = CONDITIONS | _words("that which who whether")
CLAUSE_STARTS = SUBORDINATORS | _words(", ; ( but and")
NEGATORS = _words(
    "not no never none nobody nothing neither nor without instead rather avoid avoids dislikes "
    "nicht kein keine keinen nie niemals nunca ningún ninguna sin pas jamais aucun aucune sans "
    "não не нет никогда нельзя değil yok asla لا ليس لن لم دون غير 不 没 未 禁 无 않 없 안"
)
# Words for a thing that is gone (RETIREMENTS), or absent or forbidden (DENIALS).
RETIREMENTS = _words(
    "dropped removed replaced retired withdrawn gone abandoned discontinued decommissioned "
    "scrapped ditched stopped cancelled abolished swapped"
)
DENIALS = _words(
    "disabled off false block blocks forbidden prohibited banned blocked disallowed denied "
    "impossible skipped ignored rejected declined excluded hidden inactive deactivated optional "
    "disable skip skips ignore ignores reject rejects refuses exclude excludes hide hides lack "
    "lacks forbid forbids ban bans prohibit prohibits disallow disallows discouraged"
)
MOVES = _words("moved migrated switched changed passed rewritten renamed upgraded transferred")
DECISIONS = _words("chose picked decided agreed said asked told settled adopted went standardised")
CHANGES = RETIREMENTS | MOVES | DECISIONS
NEWS = (
    RETIREMENTS
    | MOVES
    | _words("now anymore ersetzt jetzt ahora désormais maintenant теперь artık 改 迁 停 已")
)
TOWARDS = _words("to with for now on in into auf durch")
MARKERS = NEGATORS | DENIALS | RETIREMENTS | MOVES
LINKING = FINITE | MOVES | _words("turn turned set now always stay stays remain remains")
PAST_VERBS = _words("was were had did ran took came")
PAST = _words(
    "originally previously formerly earlier ago yesterday früher antes раньше autrefois eskiden"
)
# They carry no content of their own, so a rewording adds and drops them freely.
LIGHT = _words(
    "now currently today always only all every each still already longer anymore more set called "
    "named use uses used using sets least most up out allowed permitted enabled true turned "
    "active yes default user we new entirely fully go goes make makes take takes way one ok fine "
    "want wants just any"
)
# A number after one of these names a thing, and measures nothing.
LABELS = _stems(
    "# number nr ticket issue bug item note step fact id rfc pr case task rule entry memory adr "
    "sprint phase day week batch"
)
# Environments. Sentences that name different ones have different subjects.
SETTINGS = _stems(
    "production prod staging development dev local locally sandbox preview qa ci testing linux "
    "macos windows ios android desktop mobile tablet phone chrome firefox safari backend frontend "
    "weekday weekend"
)
# Verbs that allow several objects: "uses X" does not exclude "uses Y".
MANY = _stems(
    "use has have require review ask read write work send check test track like can may return "
    "log trigger affect touch define see talk"
)
# Verbs that even allow two objects of one kind, or two versions.
OPEN_ENDED = _stems(
    "support accept show cover depend call include contain import handle offer provide expose "
    "list emit validate know mention implement available"
)
MEANS = _words("with by under via over through as")  # These allow one object, like ONE.
CHOOSING = _stems("use prefer with to in on")
# Verbs that allow one object: "stored in X" excludes "stored in Y".
ONE = _stems(
    "stored kept hosted written rendered located deployed indented sorted ordered owned "
    "maintained managed built prefers live point default set named called measured formatted "
    "calculated computed keyed partitioned encoded licensed based identified led expressed pinned"
)
OWNERSHIP = _stems("owns maintains leads manages approves")
VERBS = _stems(
    "accept add allow appear apply ask avoid begin belong block build bump call carry change "
    "charge check close come commit contain cost count cover create default delete depend deploy "
    "edit enable end execute expire export fail fetch fire follow format generate get give go "
    "handle happen hold import include install keep last lead leave let limit listen live load "
    "lock log look make merge move need open own pass pay pin point prefer publish pull push put "
    "reach read rebase receive refresh reject release remove report require retry return review "
    "rotate run save see send serve set ship show skip squash start stay stop store support take "
    "talk target test time travel trigger try update use wait want work write"
)

# Each line is one question, and the answers to it that exclude each other.
_ALTERNATIVES = """
    synchronous synchronously sync inline | asynchronous asynchronously async queued background
    public publicly | private privately internal
    internal house | external outsourced
    ascending | descending
    manual manually hand human | automatic automatically automated
    mutable editable edit writable modified overwritten | immutable readonly
    server backend | client browser device
    required mandatory compulsory enforced blocking | advisory voluntary
    stateful | stateless
    eager eagerly upfront | lazy lazily demand
    uppercase upper capitals | lowercase lower
    inclusive | exclusive
    offline | online
    sequential sequentially serially | parallel concurrently | random randomly
    rebase rebased rebasing | squash squashed
    previous | next
    oldest | newest
    first | last
    top | bottom
    higher | lower
    left | right
    short concise brief terse | long detailed verbose
    strict | lenient
    light | dark
    single sole | several multiple | double
    shared share | separate dedicated own
    monorepo | polyrepo
    british | american
    net | gross
    kilometres kilometers km | miles
    committed | gitignored untracked
    incremental incrementally | full
    temporary temporarily | permanent permanently forever indefinitely
    delete discarded purged | forever indefinitely
    immediate immediately instantly | delayed deferred batched
    free | paid pay fee charged
    static statically fixed hardcoded | dynamic dynamically configurable
    absolute | relative
    same identical | different
    soft | hard
    plaintext plain | encrypted hashed
    push pushed | poll polled polling
    abort fatal | continue
    stable | experimental flaky
    cpu | gpu
    utc | local
    singular | plural
    open | closed
"""
ANSWERS: dict[str, set[str]] = {}  # Each word's opposites.
for _line in _ALTERNATIVES.strip().splitlines():
    for _one, _other in permutations(map(_stems, _line.split("|")), 2):
        for _key in _one:
            ANSWERS.setdefault(_key, set()).update(_other)
ONLY = _words("only solely exclusively")
BEYOND = _words("any anyone everyone also well several both too")
_PARTICLES = """
    before after, up down, on off, vor nach, antes después, avant après, до после, 前 后
"""
OPPOSITE_PARTICLES = {_words(pair) for pair in _PARTICLES.split(",")}
NEGATING_PREFIXES = ("un", "non", "in", "im", "dis", "de", "des")

"""What a memory says of one place in the code, apart from naming it."""

import re
from functools import cached_property

from somna.anchors import stated
from somna.code.languages import language_of
from somna.code.words import words_in
from somna.text.places import Place
from somna.text.statements import absent_in, closed_lists
from somna.text.terms import part_keys
from somna.text.thesaurus import is_product_name

READ_CHARACTERS = 2000

_EMPTY_VERBS = frozenset(("run", "use"))
_SETTING = re.compile(r"""\W*(\w[\w.-]*)["']? *(?::|=(?!=))""")
_MESSAGE = re.compile(r"""(?<![\\\w])f?(?:"\w[^"\n]* [^"\n]*"|'\w[^'\n]* [^'\n]*')""")


class Claim:
    def __init__(self, text: str, place: Place) -> None:
        self.text, self._own = text[:READ_CHARACTERS], set(words_in(place.symbol or ""))
        names = stated.names_in(self.text)
        self._place, self._paths = place, [name for name in names if _leads_to(name, place)]
        self._names_symbol = bool(place.symbol) and any(place.name in words_in(n) for n in names)
        others = (n for n in names if n not in self._paths and not self._own >= set(words_in(n)))
        self.stated = [*stated.numbers_in(self.text), *others]
        self._prose = self.text
        for path in self._paths:
            self._prose = self._prose.replace(path, " ")
        language = language_of(place.path)
        self.is_of_code = bool(language and not language.is_data)

    @property
    def is_named(self) -> bool:
        """Whether the text names the place, and did not only cite it or name a literal in it."""
        return self._names_symbol or bool(self._paths)

    def outdated_name(self, now: Place) -> str | None:
        """The name or path that the text gives for the place, if it no longer has that."""
        if self._names_symbol and now.name != self._place.name:
            return self._place.name
        return next((path for path in self._paths if not _leads_to(path, now)), None)

    @cached_property
    def words(self) -> frozenset[str]:
        """In lower case."""
        return frozenset(word.lower() for word in words_in(self._prose) if word not in self._own)

    @cached_property
    def keys(self) -> frozenset[str]:
        return self.keys_in(self._prose) - _EMPTY_VERBS

    @cached_property
    def products(self) -> frozenset[str]:
        """The keys of the well-known tools and libraries that it names."""
        return self.keys & self.keys_in(" ".join(filter(is_product_name, self.words)))

    @cached_property
    def members(self) -> frozenset[str]:
        """The keys of its closed lists."""
        return self.keys_in(" ".join(closed_lists(self.text)))

    @cached_property
    def denied(self) -> frozenset[str]:
        return self.keys_in(" ".join(absent_in(self.text)))

    @cached_property
    def converted(self) -> list[str]:
        return stated.conversions(self.text)

    def shared_with(self, code: str) -> frozenset[str]:
        """A message in code, such as a log line or a help text, only talks about behaviour."""
        return self.keys & self.keys_in(_MESSAGE.sub("", code) if self.is_of_code else code)

    def is_set_by(self, line: str) -> bool:
        """Whether a line assigns to a name that is made of the memory's own words."""
        setting = _SETTING.match(line)
        return bool(setting and (name := self.keys_in(setting[1])) and name <= self.keys)

    def stated_in(self, code: str) -> list[str]:
        return stated.held(code, self.stated)

    def keys_in(self, text: str) -> frozenset[str]:
        return frozenset().union(*(part_keys(w) for w in set(words_in(text)) - self._own))


def _leads_to(path: str, place: Place) -> bool:
    return f"/{place.path}".endswith(f"/{path.removeprefix('./').rstrip('/')}")

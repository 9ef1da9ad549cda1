"""The languages that Somna reads. A new one is a row here, a query file and a fixture."""

from typing import NamedTuple


class Language(NamedTuple):
    name: str
    grammar: str  # `module:function` of its wheel.
    files: str  # Suffixes and whole names.
    queries: str = ""  # Files in `queries/`, to be joined; by default the language's own.
    wrappers: str = ""  # Parent nodes that belong to a definition, such as its decorators.
    attributes: str = ""  # Preceding siblings that belong to it.
    counted: str = ""  # Nodes whose value may follow from those before them, as in an enum.
    is_data: bool = False  # Its symbols are keys, which mean little outside their own file.


LANGUAGES = (
    Language("python", "tree_sitter_python", ".py .pyi .pyw", wrappers="decorated_definition"),
    Language("javascript", "tree_sitter_javascript", ".js .jsx .mjs .cjs", "javascript jsx"),
    Language(
        "typescript",
        "tree_sitter_typescript:language_typescript",
        ".ts .mts .cts",
        "javascript typescript",
        attributes="decorator",
    ),
    Language(
        "tsx",
        "tree_sitter_typescript:language_tsx",
        ".tsx",
        "javascript typescript jsx",
        attributes="decorator",
    ),
    Language("go", "tree_sitter_go", ".go", counted="const_spec"),
    Language("rust", "tree_sitter_rust", ".rs", attributes="attribute_item"),
    Language("java", "tree_sitter_java", ".java"),
    Language("c", "tree_sitter_c", ".c", counted="enumerator"),
    # A header may be either, and the grammar of C++ reads nearly all of C.
    Language(
        "cpp",
        "tree_sitter_cpp",
        ".h .cc .cpp .cxx .hh .hpp .hxx",
        "c cpp",
        wrappers="template_declaration",
        counted="enumerator",
    ),
    Language("c_sharp", "tree_sitter_c_sharp", ".cs"),
    Language("ruby", "tree_sitter_ruby", ".rb .rake .gemspec Rakefile Gemfile"),
    Language("php", "tree_sitter_php:language_php", ".php"),
    Language("kotlin", "tree_sitter_kotlin", ".kt .kts"),
    Language("swift", "tree_sitter_swift", ".swift"),
    Language("bash", "tree_sitter_bash", ".sh .bash"),
    Language("toml", "tree_sitter_toml", ".toml Pipfile", is_data=True),
    Language("json", "tree_sitter_json", ".json .jsonc", is_data=True),
    Language("yaml", "tree_sitter_yaml", ".yaml .yml", is_data=True),
)
_BY_FILE = {pattern: language for language in LANGUAGES for pattern in language.files.split()}
_BY_INTERPRETER = {"python": ".py", "node": ".js", "ruby": ".rb", "bash": ".sh", "sh": ".sh"}


def language_of(path: str, content: bytes = b"") -> Language | None:
    """Go by a file's name or, for a script without a suffix, by its first line."""
    name = path.rpartition("/")[2]
    if "." in name:
        return _BY_FILE.get(name[name.rindex(".") :].lower())
    if content.startswith(b"#!"):
        words = content[:100].partition(b"\n")[0].decode("latin-1").replace("/", " ").split()
        programs = (word.rstrip("0123456789.") for word in words)
        name = next((_BY_INTERPRETER[each] for each in programs if each in _BY_INTERPRETER), name)
    return _BY_FILE.get(name)

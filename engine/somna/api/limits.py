"""How much the engine takes at once."""

TEXT_CHARACTERS = 200_000
QUESTION_CHARACTERS = 10_000
LABEL_CHARACTERS = 300  # A title, alias, tag, relation, session or author.
REASON_CHARACTERS = 2_000
LIST_ITEMS = 1_000  # Tags, aliases or ids in one request.
FIELDS_BYTES = 64_000  # Of the free keys of one memory.
FIELDS_DEPTH = 16
BATCH_MEMORIES = 100_000
BATCH_BYTES = 128 * 1024 * 1024
DUMP_BYTES = 1024 * 1024 * 1024
SYNONYMS_BYTES = 4 * 1024 * 1024
NOTE_BYTES = 2 * 1024 * 1024  # A Markdown file to import.
FILE_RECORDS = 1_000_000  # The records, or the lines of a table, in one file to import.
# Each value costs up to 100 bytes once it is parsed, however short it was as text.
PARSED_VALUES = 10_000_000
COMMITS_READ = 500  # Of more new commits: the latest, and those whose subjects come closest.

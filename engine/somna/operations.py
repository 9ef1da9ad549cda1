"""The table of operations. Each is defined here once: a request, a result and a function.

The library's methods, the command line and the reference pages all come from this table.
"""

from somna.api import agents, exchange, limits, past, reads, results, synonyms, work, writes
from somna.operation import OPERATIONS as OPERATIONS
from somna.operation import Operation as Operation
from somna.operation import Read

_SOME_COMMITS, _ALL_COMMITS = 40, limits.COMMITS_READ

REMEMBER = Operation(
    "remember",
    writes.NewMemory,
    results.RememberResult,
    "writing.remember:remember",
    "Store a memory. A text that is already known is reinforced instead.",
)
REMEMBER_MANY = Operation(
    "rememberMany",
    writes.RememberMany,
    results.IdsResult,
    "writing.remember:remember_many",
    "Store many memories: all of them, or none.",
)
RECALL = Read(
    "recall",
    reads.Recall,
    results.RecallResult,
    "history.explaining:recall",
    "Find the memories that answer a question, by words, meaning and links.",
    commits=_SOME_COMMITS,
)
CONFIRM = Operation(
    "confirm",
    writes.Confirm,
    results.MemoriesResult,
    "writing.confirm:confirm",
    "Say that memories proved right, or wrong. Those confirmed together grow a link.",
)
CORRECT = Operation(
    "correct",
    writes.Correct,
    results.MemoryResult,
    "writing.correct:correct",
    "Replace a fact with what is true now. The old one stays as history.",
)
SHOW = Read(
    "show",
    writes.OneMemory,
    results.MemoryResult,
    "browsing.listing:show",
    "Show one memory in full.",
    commits=_SOME_COMMITS,
)
LIST = Read(
    "list",
    reads.ListMemories,
    results.ListResult,
    "browsing.listing:list_memories",
    "List the project's live memories, newest first.",
    commits=_SOME_COMMITS,
)
UPDATE = Operation(
    "update",
    writes.Update,
    results.MemoryResult,
    "writing.attributes:update",
    "Change a memory's kind, title, dates or other attributes.",
    decides=True,
)
PIN = Operation(
    "pin",
    writes.OneMemory,
    results.MemoryResult,
    "writing.attributes:pin",
    "Keep a memory at full strength.",
)
UNPIN = Operation(
    "unpin",
    writes.OneMemory,
    results.MemoryResult,
    "writing.attributes:unpin",
    "Let a memory's strength follow its use again.",
)
TAG = Operation(
    "tag",
    writes.Tag,
    results.MemoryResult,
    "writing.attributes:tag",
    "Add tags to a memory.",
)
UNTAG = Operation(
    "untag",
    writes.Tag,
    results.MemoryResult,
    "writing.attributes:untag",
    "Take tags off a memory.",
)
LINK = Operation(
    "link",
    writes.MakeLink,
    results.LinkResult,
    "writing.links:link",
    "Link two memories, so that recalling one brings up the other.",
)
UNLINK = Operation(
    "unlink",
    writes.Unlink,
    results.UnlinkResult,
    "writing.links:unlink",
    "Remove the links between two memories.",
)
FORGET = Operation(
    "forget",
    writes.Forget,
    results.MemoryResult,
    "writing.attributes:forget",
    "Stop recalling a memory. It can be restored.",
    decides=True,
)
RESTORE = Operation(
    "restore",
    writes.OneMemory,
    results.MemoryResult,
    "writing.attributes:restore",
    "Bring back a forgotten, archived or dormant memory.",
    decides=True,
)
PURGE = Operation(
    "purge",
    writes.OneMemory,
    results.PurgeResult,
    "purge:purge",
    "Erase a memory from the store, and from the backups that Somna keeps. This cannot be undone.",
    decides=True,
)
ABOUT = Read(
    "about",
    reads.About,
    results.MemoriesResult,
    "history.explaining:about",
    "List the memories of a folder, a file or a symbol.",
    commits=_SOME_COMMITS,
)
CHECK = Read(
    "check",
    reads.Check,
    results.CheckResult,
    "truth.check:check",
    "List the stale memories, and those that later commits put in doubt.",
)
AUDIT = Read(
    "audit",
    reads.Audit,
    results.AuditResult,
    "audit.run:audit",
    "Find what has rotted in your rule files. It needs no store, and writes nothing.",
    opens=False,
)
AFFECTED = Read(
    "affected",
    reads.Affected,
    results.MemoriesResult,
    "places.reports:affected",
    "List the memories whose code a git diff touches.",
    commits=_SOME_COMMITS,
)
VERIFY = Operation(
    "verify",
    writes.Verify,
    results.MemoriesResult,
    "truth.verifying:verify",
    "Say that memories are still true of the code as it is now.",
)
ANCHOR = Operation(
    "anchor",
    writes.Anchoring,
    results.MemoryResult,
    "writing.anchoring:anchor",
    "Tie a memory to places in the code.",
)
UNANCHOR = Operation(
    "unanchor",
    writes.Anchoring,
    results.MemoryResult,
    "writing.anchoring:unanchor",
    "Untie a memory from places in the code.",
)
INGEST = Operation(
    "ingest",
    writes.Ingest,
    results.IngestResult,
    "exchange.manifests.ingest:ingest",
    "Propose starter facts from the project's manifests, task runners and CI.",
)
INDEX = Read(
    "index",
    writes.Nothing,
    results.IndexResult,
    "health.rebuild:index",
    "Bring the code index up to date. Other commands do so when they need it.",
)
DREAM = Operation(
    "dream",
    writes.Dream,
    results.DreamResult,
    "dream.night:dream",
    "Tidy the memory: let the unused fade, find themes, duplicates and contradictions.",
)
REVIEW = Read(
    "review",
    reads.Review,
    results.ReviewResult,
    "review.asking:review",
    "List what waits for a decision, the most urgent first.",
    commits=_ALL_COMMITS,
)
DECIDE = Operation(
    "decide",
    writes.Decide,
    results.DecideResult,
    "review.decisions:decide",
    "Settle a question of the review, or several in the same way.",
    decides=True,
    commits=_ALL_COMMITS,
)
JOURNAL = Read(
    "journal",
    reads.Journal,
    results.JournalResult,
    "dream.journal:journal",
    "Show what a dream did, and why.",
)
UNDO = Operation(
    "undo",
    writes.Undo,
    results.UndoResult,
    "writing.undo:undo",
    "Take back your last write, an action of a dream, or a whole dream.",
)
THEMES = Read(
    "themes",
    reads.Themes,
    results.ThemesResult,
    "graph.themes:list_themes",
    "List the themes that dreams have found, or show one as a Markdown page.",
)
GROWTH = Read(
    "growth",
    reads.Growth,
    results.GrowthResult,
    "browsing.growth:growth",
    "Count what was learned, confirmed, corrected and let go.",
)
ANNOTATE = Read(
    "annotate",
    reads.Annotate,
    results.NotesResult,
    "places.notes:annotate",
    "List a file's memories, each at its line.",
    commits=_SOME_COMMITS,
)
HOVER = Read(
    "hover",
    reads.Hover,
    results.NotesResult,
    "places.notes:hover",
    "List the memories of the symbol that is defined or used at a position.",
)
TITLES = Read(
    "titles",
    reads.Titles,
    results.TitlesResult,
    "browsing.listing:titles",
    "Find current memories by title or alias.",
)
REVISION = Read(
    "revision",
    writes.Nothing,
    results.RevisionResult,
    "health.status:revision",
    "Get a value that changes whenever a store does. It is cheap enough to poll.",
)
WHY = Read(
    "why",
    writes.OneMemory,
    results.WhyResult,
    "browsing.history:why",
    "Show a memory's origin, versions, links and every event.",
    commits=_SOME_COMMITS,
)
NEIGHBOURS = Read(
    "neighbours",
    writes.OneMemory,
    results.NeighboursResult,
    "graph.neighbours:neighbours",
    "List a memory's edges, and the code, names, session and theme that it shares with others.",
)
GROUPS = Read(
    "groups",
    reads.Groups,
    results.GroupsResult,
    "browsing.groups:groups",
    "Group the current memories by theme, by the folder of their code, or by project.",
)
ENTITY = Read(
    "entity",
    reads.Entity,
    results.EntityResult,
    "browsing.history:entity",
    "List what is and was true of one thing, with dates.",
)
AS_OF = Read(
    "asOf",
    reads.AsOf,
    results.AsOfResult,
    "browsing.history:as_of",
    "List what was true at a date, or what changed between two.",
)
LOG = Read(
    "log",
    reads.Log,
    results.LogResult,
    "browsing.history:read_log",
    "Show the latest events.",
)
APPEND = Operation(
    "append",
    work.Append,
    results.MemoryResult,
    "writing.moving:append",
    "Add a paragraph to the end of a document, as a new version.",
)
PROMOTE = Operation(
    "promote",
    writes.OneMemory,
    results.MemoryResult,
    "writing.moving:promote",
    "Move a memory to your own store, which follows you into every project.",
    decides=True,
)
TASK = Operation(
    "task",
    work.SetTask,
    results.MemoryResult,
    "writing.tasks:task",
    "Set a task's status, due date or assignee. This makes any memory a task.",
)
ARCHIVE = Operation(
    "archive",
    writes.OneMemory,
    results.MemoryResult,
    "writing.tasks:archive",
    "Put a memory away. It keeps its links, status and time, and blocks nothing.",
    decides=True,
)
READY = Read(
    "ready",
    work.Ready,
    results.ReadyResult,
    "work.board:ready",
    "List the tasks that nothing blocks: the overdue, then those that unblock most.",
)
TASKS = Read(
    "tasks",
    work.Tasks,
    results.TasksResult,
    "work.board:tasks",
    "List the open tasks: under way, ready, and blocked.",
)
WORK = Read(
    "work",
    work.Work,
    results.WorkResult,
    "work.totals:work",
    "Total the time spent, by task and by worker.",
)
CONTEXT = Read(
    "context",
    work.Context,
    results.ContextResult,
    "context.bundle:context",
    "Gather what bears on a topic into one Markdown document, within a budget.",
    commits=_SOME_COMMITS,
)
PROJECTS = Read(
    "projects",
    writes.Nothing,
    results.ProjectsResult,
    "projects:list_projects",
    "List the projects that you have written to.",
)
PRUNE_PROJECTS = Operation(
    "pruneProjects",
    writes.Nothing,
    results.PrunedResult,
    "projects:prune_projects",
    "Take the projects that are gone off your list. Their snapshots stay.",
)
BRIEF = Read(
    "brief",
    agents.Brief,
    results.Briefing,
    "briefing.brief:brief",
    "Give an agent's working memory: the pinned and the most valuable, within a budget.",
    commits=_SOME_COMMITS,
)
EXPORT = Operation(
    "export",
    agents.Export,
    results.ExportResult,
    "briefing.rules:export",
    "Bring Somna's block in AGENTS.md and the other rule files up to date.",
)
BEGIN_SESSION = Read(
    "beginSession",
    agents.BeginSession,
    results.Briefing,
    "sessions.beginning:begin_session",
    "Give the brief to an agent whose context is new, and count the day as used.",
    follows=True,
)
ADVISE = Read(
    "advise",
    agents.Advise,
    results.Briefing,
    "sessions.advice:advise",
    "Give what bears on a prompt or on files, and has not been said in this session.",
)
END_TURN = Read(
    "endTurn",
    agents.EndTurn,
    results.EndTurnResult,
    "sessions.turns:end_turn",
    "Note the memories that an agent cited, and read on in its session if history is on.",
)
END_SESSION = Operation(
    "endSession",
    agents.EndSession,
    results.EndSessionResult,
    "sessions.ending:end_session",
    "Summarise a session, propose the user's standing instructions, and dream if it is due.",
    follows=True,
    tidies=False,
)
SESSIONS = Read(
    "sessions",
    writes.Nothing,
    results.SessionsResult,
    "sessions.ending:sessions",
    "List the summaries of agents' last sessions on this machine.",
)
SCAN = Operation(
    "scan",
    past.Scan,
    results.ScanResult,
    "history.scanning:scan",
    "Read this project's commits and agents' sessions into its history, which stays local.",
    tidies=False,
)
HISTORY = Read(
    "history",
    past.History,
    results.HistoryResult,
    "history.reports:history",
    "Search past sessions and commits, and show how each matter ended.",
)
DISTIL = Operation(
    "distil",
    past.Distil,
    results.DistilResult,
    "distilling.run:distil",
    "Propose memories from history. Each waits for your approval, and cites its passage.",
)
IMPORT = Operation(
    "import",
    exchange.Import,
    results.ImportResult,
    "exchange.importing.run:run_import",
    "Bring in another tool's memories, rule files, notes or tables. A rerun brings what changed.",
    decides=True,
)
ROLLBACK = Operation(
    "rollback",
    exchange.Rollback,
    results.RollbackResult,
    "exchange.importing.rollback:rollback",
    "Take back an import, except what later changes depend on.",
    decides=True,
)
VAULT = Operation(
    "vault",
    exchange.Vault,
    results.VaultResult,
    "exchange.vault.run:vault",
    "Keep a folder of Markdown files in step with the memory, both ways.",
    decides=True,
)
SYNC = Operation(
    "sync",
    exchange.Sync,
    results.SyncResult,
    "exchange.sharing.sync:sync",
    "Share the memory with other machines and teammates, over a git remote.",
)
DUMP = Read(
    "dump",
    exchange.Dump,
    results.Snapshot,
    "exchange.sharing.dumps:dump",
    "Write the whole log as JSON Lines.",
)
LOAD = Operation(
    "load",
    exchange.Load,
    results.LoadResult,
    "exchange.sharing.dumps:load",
    "Restore or merge a dump or a snapshot.",
    decides=True,
)
BACKUP = Operation(
    "backup",
    exchange.Backup,
    results.BackupResult,
    "exchange.sharing.dumps:backup",
    "Take a verified snapshot of each store, while others go on writing.",
)
SYNONYMS = Read(
    "synonyms",
    writes.Nothing,
    results.SynonymsResult,
    "synonyms.editing:list_synonyms",
    "List your own synonyms, and the files to edit them in.",
)
ADD_SYNONYMS = Operation(
    "addSynonyms",
    synonyms.AddSynonyms,
    results.SynonymsResult,
    "synonyms.editing:add_synonyms",
    "Make recall treat some words as synonyms.",
)
SUGGEST_SYNONYMS = Read(
    "suggestSynonyms",
    synonyms.SuggestSynonyms,
    results.SuggestionsResult,
    "synonyms.suggestions:suggest_synonyms",
    "Propose synonyms from the store's own words.",
)
CHECK_SYNONYMS = Read(
    "checkSynonyms",
    synonyms.CheckSynonyms,
    results.SynonymCheckResult,
    "synonyms.editing:check_synonyms",
    "Show how your synonyms move the answers to confirmed questions.",
)
DOCTOR = Read(
    "doctor",
    writes.Nothing,
    results.DoctorResult,
    "health.doctor:doctor",
    "Check the stores, the encoder and the rule files, and name the fixes.",
    opens=False,
)
INIT = Operation(
    "init",
    writes.Init,
    results.InitResult,
    "setup.project:init",
    "Make the project's store and rule files, and download the encoder. It is safe to repeat.",
)
STATUS = Read(
    "status",
    writes.Nothing,
    results.StatusResult,
    "health.status:status",
    "Report on the stores and the encoder.",
)
PULL_MODEL = Operation(
    "pullModel",
    writes.PullModel,
    results.ModelResult,
    "setup.model:pull_model",
    "Download the encoder, turn it on, and encode the memories that lack a vector.",
)
REBUILD = Operation(
    "rebuild",
    writes.Nothing,
    results.RebuildResult,
    "health.rebuild:rebuild",
    "Remake the graph and indexes from the event log.",
)
RECOVER = Operation(
    "recover",
    writes.Nothing,
    results.RecoverResult,
    "health.recovery:recover",
    "Bring back a store that is damaged or gone. It uses the snapshots that dreams keep in "
    "`SOMNA_HOME`, and leaves a sound store alone.",
    opens=False,
)

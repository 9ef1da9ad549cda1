"""The table of operations. Each is defined here once: a request, a result and a function.

The library's methods, the command line and the reference pages all come from this table.
"""

from somna.api import agents, exchange, reads, results, synonyms, work, writes
from somna.operation import OPERATIONS as OPERATIONS
from somna.operation import Operation as Operation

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
RECALL = Operation(
    "recall",
    reads.Recall,
    results.RecallResult,
    "recall.search:recall",
    "Find the memories that answer a question, by words, meaning and links.",
    writes=False,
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
SHOW = Operation(
    "show",
    writes.OneMemory,
    results.MemoryResult,
    "memory.browse:show",
    "Show one memory in full.",
    writes=False,
)
LIST = Operation(
    "list",
    reads.ListMemories,
    results.ListResult,
    "memory.browse:list_memories",
    "List the project's live memories, newest first.",
    writes=False,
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
    "upkeep.purge:purge",
    "Erase a memory from the store, and from the backups that Somna keeps. This cannot be undone.",
    decides=True,
)
ABOUT = Operation(
    "about",
    reads.About,
    results.MemoriesResult,
    "memory.anchored:about",
    "List the memories of a folder, a file or a symbol.",
    writes=False,
)
CHECK = Operation(
    "check",
    writes.Nothing,
    results.CheckResult,
    "memory.anchored:check",
    "List the memories whose code has changed or gone.",
    writes=False,
)
AFFECTED = Operation(
    "affected",
    reads.Affected,
    results.MemoriesResult,
    "memory.anchored:affected",
    "List the memories whose code a git diff touches.",
    writes=False,
)
VERIFY = Operation(
    "verify",
    writes.Verify,
    results.MemoriesResult,
    "writing.anchoring:verify",
    "Say that memories are true of the code as it is now, too.",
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
    "upkeep.ingest:ingest",
    "Propose starter facts from the project's manifests.",
)
INDEX = Operation(
    "index",
    writes.Nothing,
    results.IndexResult,
    "upkeep.rebuild:index",
    "Bring the code index up to date. Other commands do so when they need it.",
    writes=False,
)
DREAM = Operation(
    "dream",
    writes.Dream,
    results.DreamResult,
    "dream.night:dream",
    "Tidy the memory: let the unused fade, find themes, duplicates and contradictions.",
)
REVIEW = Operation(
    "review",
    reads.Review,
    results.ReviewResult,
    "review.queue:review",
    "List what waits for a decision, the most urgent first.",
    writes=False,
)
DECIDE = Operation(
    "decide",
    writes.Decide,
    results.DecideResult,
    "review.decisions:decide",
    "Settle a question of the review.",
    decides=True,
)
JOURNAL = Operation(
    "journal",
    reads.Journal,
    results.JournalResult,
    "dream.journal:journal",
    "Show what a dream did, and why.",
    writes=False,
)
UNDO = Operation(
    "undo",
    writes.Undo,
    results.UndoResult,
    "writing.undo:undo",
    "Take back your last write, an action of a dream, or a whole dream.",
)
THEMES = Operation(
    "themes",
    reads.Themes,
    results.ThemesResult,
    "memory.themes:list_themes",
    "List the themes that dreams have found, or show one as a Markdown page.",
    writes=False,
)
GROWTH = Operation(
    "growth",
    reads.Growth,
    results.GrowthResult,
    "memory.growth:growth",
    "Count what was learned, confirmed, corrected and let go.",
    writes=False,
)
ANNOTATE = Operation(
    "annotate",
    reads.Annotate,
    results.NotesResult,
    "memory.notes:annotate",
    "List a file's memories, each at its line.",
    writes=False,
)
HOVER = Operation(
    "hover",
    reads.Hover,
    results.NotesResult,
    "memory.notes:hover",
    "List the memories of the symbol that is defined or used at a position.",
    writes=False,
)
TITLES = Operation(
    "titles",
    reads.Titles,
    results.TitlesResult,
    "memory.browse:titles",
    "Find current memories by title or alias.",
    writes=False,
)
REVISION = Operation(
    "revision",
    writes.Nothing,
    results.RevisionResult,
    "upkeep.status:revision",
    "Get a mark that changes with the stores. It is cheap enough to poll.",
    writes=False,
)
WHY = Operation(
    "why",
    writes.OneMemory,
    results.WhyResult,
    "memory.history:why",
    "Show a memory's origin, versions, links and every event.",
    writes=False,
)
NEIGHBOURS = Operation(
    "neighbours",
    writes.OneMemory,
    results.NeighboursResult,
    "memory.graph:neighbours",
    "List a memory's edges, and the code, names, session and theme that it shares with others.",
    writes=False,
)
GROUPS = Operation(
    "groups",
    reads.Groups,
    results.GroupsResult,
    "memory.groups:groups",
    "Group the current memories by theme, by the folder of their code, or by project.",
    writes=False,
)
ENTITY = Operation(
    "entity",
    reads.Entity,
    results.EntityResult,
    "memory.history:entity",
    "List what is and was true of one thing, with dates.",
    writes=False,
)
AS_OF = Operation(
    "asOf",
    reads.AsOf,
    results.AsOfResult,
    "memory.history:as_of",
    "List what was true at a date, or what changed between two.",
    writes=False,
)
LOG = Operation(
    "log",
    reads.Log,
    results.LogResult,
    "memory.history:read_log",
    "Show the latest events.",
    writes=False,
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
    "Set a task's status, due date or assignee. Any memory becomes a task by it.",
)
ARCHIVE = Operation(
    "archive",
    writes.OneMemory,
    results.MemoryResult,
    "writing.tasks:archive",
    "Put a memory away. It keeps its links, status and time, and blocks nothing.",
    decides=True,
)
READY = Operation(
    "ready",
    work.Ready,
    results.ReadyResult,
    "work.board:ready",
    "List the tasks that nothing blocks: the overdue, then those that unblock most.",
    writes=False,
)
TASKS = Operation(
    "tasks",
    work.Tasks,
    results.TasksResult,
    "work.board:tasks",
    "List the open tasks: under way, ready, and blocked.",
    writes=False,
)
WORK = Operation(
    "work",
    work.Work,
    results.WorkResult,
    "work.totals:work",
    "Total the time spent, by task and by worker.",
    writes=False,
)
CONTEXT = Operation(
    "context",
    work.Context,
    results.ContextResult,
    "context.bundle:context",
    "Gather what bears on a topic into one Markdown document, within a budget.",
    writes=False,
)
PROJECTS = Operation(
    "projects",
    writes.Nothing,
    results.ProjectsResult,
    "memory.projects:list_projects",
    "List the projects that you have written to.",
    writes=False,
)
PRUNE_PROJECTS = Operation(
    "pruneProjects",
    writes.Nothing,
    results.PrunedResult,
    "memory.projects:prune_projects",
    "Take the projects that are gone off your list. Their snapshots stay.",
)
BRIEF = Operation(
    "brief",
    agents.Brief,
    results.Briefing,
    "briefing.brief:brief",
    "Give an agent's working memory: the pinned and the most valuable, within a budget.",
    writes=False,
)
EXPORT = Operation(
    "export",
    agents.Export,
    results.ExportResult,
    "briefing.rules:export",
    "Bring Somna's block in AGENTS.md and the other rule files up to date.",
)
BEGIN_SESSION = Operation(
    "beginSession",
    agents.BeginSession,
    results.Briefing,
    "sessions.advice:begin_session",
    "Give the brief to an agent whose context is new, and count the day as used.",
    writes=False,
)
ADVISE = Operation(
    "advise",
    agents.Advise,
    results.Briefing,
    "sessions.advice:advise",
    "Give what bears on a prompt or on files, and has not been said in this session.",
    writes=False,
)
END_SESSION = Operation(
    "endSession",
    agents.EndSession,
    results.EndSessionResult,
    "sessions.ending:end_session",
    "Summarise a session, propose the user's standing instructions, and dream if it is due.",
)
SESSIONS = Operation(
    "sessions",
    writes.Nothing,
    results.SessionsResult,
    "sessions.ending:sessions",
    "List the summaries of agents' last sessions on this machine.",
    writes=False,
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
DUMP = Operation(
    "dump",
    exchange.Dump,
    results.Snapshot,
    "exchange.sharing.dumps:dump",
    "Write the whole log as JSON Lines.",
    writes=False,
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
SYNONYMS = Operation(
    "synonyms",
    writes.Nothing,
    results.SynonymsResult,
    "upkeep.synonyms:list_synonyms",
    "List your own synonyms, and the files to edit them in.",
    writes=False,
)
ADD_SYNONYMS = Operation(
    "addSynonyms",
    synonyms.AddSynonyms,
    results.SynonymsResult,
    "upkeep.synonyms:add_synonyms",
    "Have recall take some words for one another.",
)
SUGGEST_SYNONYMS = Operation(
    "suggestSynonyms",
    synonyms.SuggestSynonyms,
    results.SuggestionsResult,
    "upkeep.suggestions:suggest_synonyms",
    "Propose synonyms from the store's own words.",
    writes=False,
)
CHECK_SYNONYMS = Operation(
    "checkSynonyms",
    synonyms.CheckSynonyms,
    results.SynonymCheckResult,
    "upkeep.synonyms:check_synonyms",
    "Show how your synonyms move the answers to confirmed questions.",
    writes=False,
)
DOCTOR = Operation(
    "doctor",
    writes.Nothing,
    results.DoctorResult,
    "upkeep.doctor:doctor",
    "Check the stores, the encoder and the rule files, and name the fixes.",
    writes=False,
    opens=False,
)
INIT = Operation(
    "init",
    writes.Init,
    results.InitResult,
    "upkeep.setup:init",
    "Make the project's store and rule files, and download the encoder. It is safe to repeat.",
)
STATUS = Operation(
    "status",
    writes.Nothing,
    results.StatusResult,
    "upkeep.status:status",
    "Report on the stores and the encoder.",
    writes=False,
)
PULL_MODEL = Operation(
    "pullModel",
    writes.PullModel,
    results.ModelResult,
    "upkeep.model:pull_model",
    "Download the encoder, turn it on, and encode the memories that lack a vector.",
)
REBUILD = Operation(
    "rebuild",
    writes.Nothing,
    results.RebuildResult,
    "upkeep.rebuild:rebuild",
    "Remake the graph and indexes from the event log.",
)
RECOVER = Operation(
    "recover",
    writes.Nothing,
    results.RecoverResult,
    "upkeep.recovery:recover",
    "Bring back a store that is damaged or gone. It uses the snapshots that dreams keep in "
    "`SOMNA_HOME`, and leaves a sound store alone.",
    opens=False,
)

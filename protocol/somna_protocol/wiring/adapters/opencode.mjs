import { randomBytes } from "node:crypto";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

const DATA = process.env.XDG_DATA_HOME || join(homedir(), ".local", "share");
const DATABASE = resolve(DATA, "opencode", process.env.OPENCODE_DB || "opencode.db");

/** What both versions do with the sessions of one folder. `parentOf` asks the host. */
function sessionsIn(cwd, parentOf) {
  const known = new Map();

  async function get(id) {
    if (!known.has(id)) {
      const parent = await parentOf(id);
      const own = { session_id: id, transcript_path: DATABASE, cwd };
      const who = parent ? { ...(await get(parent)).who, agent_id: id } : own;
      if (!known.has(id)) known.set(id, { who, isMain: !parent, source: "startup" });
    }
    return known.get(id);
  }

  /** It is added to each request, and the host does not store it. */
  async function brief(id) {
    const session = await get(id);
    if (session.isMain && session.source) {
      session.brief = hook("SessionStart", session.who, { source: session.source });
      session.source = undefined;
    }
    return session.brief;
  }

  /** The host never says that a session has ended, so one ends when another begins, or at exit. */
  async function end(isOver = () => true) {
    const over = [...known.values()].filter((session) => session.isOpen && isOver(session));
    await Promise.all(
      over.map(async (session) => {
        session.isOpen = false;
        await session.stopped;
        await hook("SessionEnd", session.who);
      }),
    );
  }

  return {
    brief,
    end,
    async prompt(id, prompt) {
      const session = await get(id);
      if (!session.isMain) return ""; // A model wrote it.
      if (!session.brief) await end((other) => other.stopped);
      Object.assign(session, { isOpen: true, stopped: undefined, answer: "" });
      await brief(id);
      return prompt && hook("UserPromptSubmit", session.who, { prompt });
    },
    async tool(id, name, input, output, exit) {
      const failure = exit ? output || `Exit code ${exit}` : undefined;
      return afterTool((await get(id)).who, name, input, failure);
    },
    note(id, facts) {
      Object.assign(known.get(id) ?? {}, facts);
    },
    idle(id) {
      const session = known.get(id);
      if (!session?.isOpen) return;
      session.stopped ??= hook("Stop", session.who, { last_assistant_message: session.answer });
    },
  };
}

async function version1({ client, directory }) {
  const parentOf = async (id) => (await client.session.get({ path: { id } })).data.parentID;
  const sessions = sessionsIn(directory, parentOf);
  return {
    "chat.message": quietly(async ({ sessionID }, { message, parts }) => {
      const text = await sessions.prompt(sessionID, textOf(parts.filter((p) => !p.synthetic)));
      if (!text) return;
      // Parts are sorted by id, whose first 16 characters hold the time.
      const id = `${parts.at(-1).id.slice(0, 16)}zzzz${randomBytes(5).toString("hex")}`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    }),
    // Not in the system prompt, whose hook also runs for errands such as making up a title.
    "experimental.chat.messages.transform": quietly(async (_, { messages }) => {
      const at = messages.findIndex(({ info }) => info.role === "user");
      const { info, parts } = messages[at];
      const text = await sessions.brief(info.sessionID);
      if (text) messages[at] = { info, parts: [{ type: "text", text, synthetic: true }, ...parts] };
    }),
    "tool.execute.after": quietly(async ({ sessionID, tool, args }, result) => {
      const text = await sessions.tool(sessionID, tool, args, result.output, result.metadata?.exit);
      if (text) result.output = joined(result.output, text);
    }),
    "experimental.text.complete": quietly(({ sessionID }, { text }) => {
      sessions.note(sessionID, { answer: text });
    }),
    event: quietly(({ event: { type, properties } }) => {
      if (type === "session.compacted") sessions.note(properties.sessionID, { source: "compact" });
      if (type === "session.idle") sessions.idle(properties.sessionID);
    }),
    dispose: quietly(() => sessions.end()),
  };
}

async function version2(ctx) {
  const parentOf = async (sessionID) => (await ctx.session.get({ sessionID })).parentID;
  const sessions = sessionsIn(ctx.location.directory, parentOf);
  const tell = (sessionID, text) =>
    text && ctx.session.synthetic({ sessionID, text, resume: false });
  const stopping = new AbortController();

  async function prompted({ sessionID, prompt }) {
    await tell(sessionID, await sessions.prompt(sessionID, prompt.text));
  }
  async function asking({ sessionID, system }) {
    const text = await sessions.brief(sessionID);
    if (text) system.push({ type: "text", text });
  }
  function compacting({ sessionID }) {
    sessions.note(sessionID, { source: "compact" });
  }
  async function ran({ sessionID, tool, input, status, result }) {
    if (status !== "completed") return;
    const [output, exit] = [textOf(result.content), result.metadata?.exit];
    await tell(sessionID, await sessions.tool(sessionID, tool, input, output, exit));
  }
  async function listen() {
    for await (const { type, data } of ctx.event.subscribe({ signal: stopping.signal })) {
      if (type === "session.text.ended") sessions.note(data.sessionID, { answer: data.text });
      if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) {
        sessions.idle(data.sessionID);
      }
    }
  }

  await ctx.session.hook("prompt", quietly(prompted));
  await ctx.session.hook("context", quietly(asking));
  await ctx.session.hook("compaction", quietly(compacting));
  await ctx.tool.hook("execute.after", quietly(ran));
  quietly(listen)();
  return quietly(async () => {
    stopping.abort();
    await sessions.end();
  });
}

export default {
  id: IS_PROJECTS ? "somna.project" : "somna",
  server: version1,
  setup: quietly(version2),
};

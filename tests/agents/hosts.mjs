// Plays a host to an adapter, with the shapes that the real one was seen to use.
// node hosts.mjs HOST ADAPTER... < steps. It prints what the model was told at each step.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [host, ...files] = process.argv.slice(2);
const adapters = await Promise.all(files.map((file) => import(pathToFileURL(file))));
const cwd = process.cwd();
const blocks = (text) => [{ type: "text", text }];
const told = [];
const handlers = [];
const on = (name, handler) => handlers.push([name, handler]);

async function emit(name, ...given) {
  const results = [];
  for (const [each, handler] of handlers) if (each === name) results.push(await handler(...given));
  return results.filter(Boolean);
}

async function pi() {
  const ctx = {
    cwd,
    hasUI: true,
    ui: { notify: (text) => told.push(text) },
    sessionManager: { getSessionId: () => "main", getSessionFile: () => undefined },
  };
  const sendMessage = ({ content }) => told.push(content);
  const registerCommand = (name, { handler }) => on(`/${name}`, handler);
  for (const each of adapters) each.default({ on, sendMessage, registerCommand });
  await emit("session_start", { reason: "startup" }, ctx);
  const tool = (toolName, input, text = "", isError = false) =>
    emit("tool_result", { toolName, input, content: blocks(text), isError }, ctx);
  return {
    async prompt(text) {
      await emit("input", { text, source: "interactive" }, ctx);
      for (const { message } of await emit("before_agent_start", {}, ctx)) sendMessage(message);
    },
    read: (path) => tool("read", { path }),
    edit: (path) => tool("edit", { path }),
    shell: (command, error) => tool("bash", { command }, error, !!error),
    compact: () => emit("session_compact", {}, ctx),
    answer: (text) =>
      emit("agent_end", { messages: [{ role: "assistant", content: blocks(text) }] }, ctx),
    end: () => emit("session_shutdown", { reason: "quit" }, ctx),
    memory: (line) => emit("/memory", line, ctx),
  };
}

/** OpenCode's brief is in every request, so only a new one counts as told. */
let brief;
function given(text) {
  if (text && text !== brief) told.push((brief = text));
}
const parentOf = (id) => ({ parentID: id === "main" ? undefined : "main" });

async function opencode1() {
  const client = { session: { get: async ({ path }) => ({ data: parentOf(path.id) }) } };
  for (const each of adapters) {
    const hooks = await each.default.server({ client, directory: cwd });
    Object.entries(hooks).forEach((pair) => on(...pair));
  }
  let sessionID = "main";
  const event = (type) => emit("event", { event: { type, properties: { sessionID } } });
  async function request() {
    const messages = [{ info: { role: "user", sessionID }, parts: [] }];
    await emit("experimental.chat.messages.transform", {}, { messages });
    given(messages[0].parts.map((part) => part.text).join());
  }
  async function tool(tool, args, output = "", exit = 0) {
    const result = { output, metadata: { exit } };
    await emit("tool.execute.after", { sessionID, tool, args }, result);
    told.push(result.output.slice(output.length));
  }
  return {
    async prompt(text) {
      const parts = [{ id: "prt_0123456789abABCDEFGHIJKLMN", type: "text", text }];
      await emit("chat.message", { sessionID }, { message: { id: "msg_1" }, parts });
      await request();
      told.push(...parts.filter((part) => part.synthetic).map((part) => part.text));
    },
    read: (filePath) => tool("read", { filePath }),
    edit: (path) => tool("apply_patch", { patchText: `*** Update File: ${path}\n` }),
    shell: (command, error) => tool("bash", { command }, error, error ? 2 : 0),
    compact: () => event("session.compacted").then(request),
    async answer(text) {
      await emit("experimental.text.complete", { sessionID }, { text });
      await event("session.idle");
    },
    end: () => emit("dispose"),
    delegate: () => (sessionID = "child"),
  };
}

async function opencode2() {
  async function* subscribe() {
    const waiting = [];
    let wake;
    on("event", (event) => new Promise((done) => waiting.push([event, done]) && wake?.()));
    while (true) {
      if (!waiting.length) await new Promise((resolve) => (wake = resolve));
      const [event, done] = waiting.shift();
      yield event;
      done();
    }
  }
  const session = {
    hook: on,
    get: async ({ sessionID }) => parentOf(sessionID),
    synthetic: async ({ text }) => told.push(text),
  };
  const ctx = { location: { directory: cwd }, session, tool: { hook: on }, event: { subscribe } };
  for (const each of adapters) on("cleanup", await each.default.setup(ctx));
  let sessionID = "main";
  async function request() {
    const system = [];
    await emit("context", { sessionID, system });
    given(system.map((part) => part.text).join());
  }
  function tool(tool, input, text = "", exit = 0) {
    const result = { content: blocks(text), metadata: { exit } };
    return emit("execute.after", { sessionID, tool, input, status: "completed", result });
  }
  return {
    prompt: (text) => emit("prompt", { sessionID, prompt: { text } }).then(request),
    read: (path) => tool("read", { path }),
    edit: (path) => tool("edit", { path }),
    shell: (command, error) => tool("shell", { command }, error, error ? 2 : 0),
    compact: () => emit("compaction", { sessionID }).then(request),
    async answer(text) {
      await emit("event", { type: "session.text.ended", data: { sessionID, text } });
      await emit("event", { type: "session.execution.succeeded", data: { sessionID } });
    },
    end: () => emit("cleanup"),
    delegate: () => (sessionID = "child"),
  };
}

async function dsh() {
  adapters[0].apply({ on, get: () => undefined, effect: (start) => on("dispose", start()) });
  const session = { header: { id: "main", cwd } };
  const agent = { session };
  const hear = (messages = []) =>
    told.push(...messages.filter((m) => m.source.kind === "plugin").map((m) => m.content[0].text));
  async function step(messages) {
    const next = async () => ({ kind: "enter", messages });
    hear((await emit("agent/pre-step", { agent, messages }, next))[0].messages);
  }
  async function tool(name, given, text = "") {
    const [call, result] = [{ name, arguments: given, agent }, { content: blocks(text) }];
    const [decision] = await emit("tools/post-execute", call, result, () => ({ kind: "accept" }));
    hear(decision.additionalContexts);
  }
  const log = (type, data) => emit("session/event", session, { type, data });
  return {
    prompt: (text) => step([{ content: blocks(text), source: { kind: "user" } }]),
    read: (path) => tool("str_replace_editor", { command: "view", path }),
    edit: (file_path) => tool("edit", { file_path }),
    shell: (command, error) => tool("bash", { command }, error && `${error}\n[exit code: 2]`),
    compact: () => log("compaction/summary").then(() => step([])),
    async answer(text) {
      await log("assistant/message", { message: { content: blocks(text) } });
      await emit("agent/turn-stopping", { agent });
    },
    end: () => emit("dispose"),
    delegate() {
      session.header = { id: "child", cwd, parentSession: "main", delegationDepth: 1 };
    },
  };
}

const play = await { pi, opencode1, opencode2, dsh }[host]();
const heard = [];
for (const [name, ...given] of JSON.parse(readFileSync(0, "utf8"))) {
  await play[name](...given);
  heard.push(told.splice(0).join("\n"));
}
console.log(JSON.stringify(heard));

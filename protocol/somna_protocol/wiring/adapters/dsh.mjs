import { randomUUID } from "node:crypto";

// A command that fails is no error to DSH, which only notes the exit code at the end of the text.
const FAILED = /\[exit code: -?[1-9]\d*\]\s*$/;

export const name = "somna";

const message = (text) => ({
  id: randomUUID(),
  role: "user",
  content: [{ type: "text", text }],
  source: { kind: "plugin", plugin: name },
});

export function apply(ctx) {
  const open = new Map(); // The main sessions that have begun, by id.

  function sessionOf({ header }) {
    const cwd = header.cwd ?? process.cwd();
    if (header.delegationDepth) {
      return { session_id: header.parentSession, agent_id: header.id, cwd };
    }
    const transcript_path = ctx.get("sessionPersistence")?.locate?.(header)?.path;
    return { session_id: header.id, transcript_path, cwd };
  }

  const beforeStep = quietly(async (session, messages) => {
    const { id, delegationDepth } = session.header;
    if (delegationDepth) return "";
    // With "resume", Somna gives the brief unless this session has had it.
    if (!open.has(id)) open.set(id, { who: sessionOf(session), source: "resume" });
    const state = open.get(id);
    const { who, source } = state;
    state.source = undefined;
    const brief = source && (await hook("SessionStart", who, { source }));
    const typed = messages.filter((each) => each.source?.kind === "user");
    const prompt = textOf(typed.flatMap((each) => each.content));
    return joined(brief, prompt && (await hook("UserPromptSubmit", who, { prompt })));
  });

  const afterCall = quietly((call, result) => {
    if (call.signal?.aborted) return "";
    const output = textOf(result.content);
    const hasFailed = result.isError || (TOOLS.Bash.includes(call.name) && FAILED.test(output));
    const session = sessionOf(call.agent.session);
    return afterTool(session, call.name, call.arguments, hasFailed ? output : undefined);
  });

  const ending = new Set();
  function end(id) {
    const state = open.get(id);
    if (!open.delete(id)) return;
    const ended = hook("SessionEnd", state.who).then(() => ending.delete(ended));
    ending.add(ended);
  }

  ctx.on("agent/pre-step", async ({ agent, messages }, next) => {
    const decision = await next(); // First, since it may compact the session.
    const text = decision?.kind === "enter" && (await beforeStep(agent?.session, messages));
    return text ? { ...decision, messages: [...decision.messages, message(text)] } : decision;
  });
  ctx.on("tools/post-execute", async (call, result, next) => {
    const decision = await next();
    const text = await afterCall(call, result);
    if (!text) return decision;
    const additionalContexts = [...(decision.additionalContexts ?? []), message(text)];
    return { ...decision, additionalContexts };
  });
  ctx.on(
    "session/event",
    quietly(({ header }, { type, data }) => {
      const state = open.get(header.id) ?? {};
      if (type === "compaction/summary") state.source = "compact";
      if (type === "assistant/message") state.answer = textOf(data.message.content);
    }),
  );
  ctx.on(
    "agent/turn-stopping",
    quietly(async ({ agent: { session } }) => {
      const state = open.get(session.header.id);
      if (!state) return;
      await ctx.get("sessions")?.flush(session);
      await hook("Stop", state.who, { last_assistant_message: state.answer });
    }),
  );
  ctx.on(
    "agent/disposed",
    quietly(({ agent }) => end(agent.session.header.id)),
  );
  ctx.effect(() => async () => {
    [...open.keys()].forEach(end);
    await Promise.all(ending);
  });
}

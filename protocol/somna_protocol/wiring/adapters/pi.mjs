const COMMAND_MILLISECONDS = 60_000;

const sessionOf = (ctx) => ({
  session_id: ctx.sessionManager.getSessionId(),
  transcript_path: ctx.sessionManager.getSessionFile(),
  cwd: ctx.cwd,
});

/** `/memory`, `/memory QUESTION`, `/memory remember TEXT`, `/memory forget ID` and their like. */
function wordsFor(line) {
  const [, verb, rest] = line.trim().match(/^(\S*)\s*(.*)$/s);
  if (!verb) return ["brief"];
  if (["status", "check", "review"].includes(verb) && !rest) return [verb];
  if (["recall", "remember"].includes(verb)) return [verb, "--", rest];
  if (["show", "forget"].includes(verb) && /^\S+$/.test(rest)) return [verb, "--", rest];
  return ["recall", "--", line.trim()];
}

async function memory(line, ctx) {
  const { error, out, err } = await somna(wordsFor(line), ctx.cwd, "", COMMAND_MILLISECONDS);
  const silence = error ? `Somna did not answer: ${error.message}` : "Somna has nothing to show.";
  const text = joined(out.trimEnd(), err.trimEnd()) || silence;
  if (ctx.hasUI) ctx.ui.notify(text, error && !out ? "error" : "info");
  else console.error(text);
}

export default function (pi) {
  const on = (event, handler) => pi.on(event, quietly(handler));
  const message = (content) => ({ customType: "somna", content, display: false });
  const tell = (text) => void (text && pi.sendMessage(message(text), { triggerTurn: false }));
  let source; // Why a brief is due, if one is.
  let unstored = ""; // After compaction in a run, pi stores the brief one request too late.
  const notes = []; // For the prompt that is about to start a run.

  on("session_start", () => {
    source = "resume"; // Somna knows whether this session has had its brief.
    if (isSpare()) return;
    pi.registerCommand("memory", {
      description: "Somna: QUESTION, remember TEXT, show ID, forget ID, check, review or status",
      handler: memory,
    });
  });
  on("session_tree", () => {
    source = "clear"; // What was told may lie on the branch that was left.
    unstored = "";
  });
  on("session_compact", async (_, ctx) => {
    source = undefined;
    unstored = await hook("SessionStart", sessionOf(ctx), { source: "compact" });
    tell(unstored);
  });
  on("context", ({ messages }) => {
    if (messages.some(({ content }) => textOf(content) === unstored)) unstored = "";
    if (!unstored) return undefined;
    const added = { role: "custom", ...message(unstored), timestamp: Date.now() };
    return { messages: [...messages, added] };
  });
  on("input", async (event, ctx) => {
    const brief = source && (await hook("SessionStart", sessionOf(ctx), { source }));
    source = undefined;
    const prompt = event.source !== "extension" && event.text;
    const advice = prompt && (await hook("UserPromptSubmit", sessionOf(ctx), { prompt }));
    if (event.streamingBehavior) tell(joined(brief, advice));
    else notes.push(brief, advice);
  });
  on("before_agent_start", () => {
    const text = joined(...notes.splice(0));
    return text ? { message: message(text) } : undefined;
  });
  on("tool_result", async (event, ctx) => {
    if (ctx.signal?.aborted) return;
    const failure = event.isError ? textOf(event.content) : undefined;
    tell(await afterTool(sessionOf(ctx), event.toolName, event.input, failure));
  });
  on("agent_end", async (event, ctx) => {
    const answer = event.messages.findLast((each) => each.role === "assistant");
    await hook("Stop", sessionOf(ctx), { last_assistant_message: textOf(answer?.content) });
  });
  on("session_shutdown", async (event, ctx) => {
    if (event.reason !== "reload") await hook("SessionEnd", sessionOf(ctx));
  });
}

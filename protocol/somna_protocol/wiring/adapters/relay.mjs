import { execFile } from "node:child_process";

const HOOK_MILLISECONDS = 5000; // A hook gives up by itself a little sooner.
const TOOLS = {
  Bash: ["bash", "shell", "powershell", "pwsh"],
  Read: ["read"],
  Edit: ["edit", "multiedit", "write", "patch", "apply_patch", "str_replace_editor"],
};

// A host may load both the user's copy of this file and the project's. Only the user's speaks then.
const IS_PROJECTS = SOMNA[0] === "somna";
globalThis.somnaOfUser ||= !IS_PROJECTS;
const isSpare = () => IS_PROJECTS && globalThis.somnaOfUser;

/** Run Somna, without a shell. The promise is always kept, and in time. */
function somna(words, cwd, input, milliseconds) {
  return new Promise((resolve) => {
    const options = { cwd, timeout: milliseconds, killSignal: "SIGKILL", windowsHide: true };
    const child = execFile(SOMNA[0], [...SOMNA.slice(1), ...words], options, (error, out, err) =>
      resolve({ error, out, err }),
    );
    child.stdin.on("error", () => {}).end(input);
  }).catch((error) => ({ error, out: "", err: "" }));
}

/** Pass on one event, as Claude Code would, and give what Somna has to tell the model, or "". */
async function hook(event, session, fields = {}) {
  if (isSpare()) return "";
  try {
    const input = JSON.stringify({ hook_event_name: event, ...session, ...fields });
    const words = ["hook", event, "--agent", AGENT];
    const { out } = await somna(words, session.cwd, input, HOOK_MILLISECONDS);
    const text = JSON.parse(out).hookSpecificOutput.additionalContext.trim();
    // The tags tell the model, and Somna's history, that nobody typed this.
    return text && `<somna>\n${text.replace(/<(?=\/?somna>)/g, "&lt;")}\n</somna>`;
  } catch {
    return "";
  }
}

/** `failure` is what a tool printed, if it failed. */
async function afterTool(session, name, input, failure) {
  const kind = Object.keys(TOOLS).find((each) => TOOLS[each].includes(name));
  if (kind === "Bash") {
    const call = { tool_name: kind, tool_input: { command: input?.command }, error: failure };
    return hook(failure ? "PostToolUseFailure" : "PostToolUse", session, call);
  }
  if (!kind || failure) return "";
  const file_path = input?.file_path ?? input?.filePath ?? input?.path;
  return hook("PostToolUse", session, {
    tool_name: input?.command === "view" ? "Read" : kind,
    tool_input: { file_path, patch: input?.patchText, offset: input?.offset, limit: input?.limit },
  });
}

function textOf(content) {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.flatMap((part) => (part?.type === "text" ? [part.text] : [])).join("\n");
}

const joined = (...texts) => texts.filter(Boolean).join("\n\n");

/** A fault in a handler, as after a change in the host, must not reach the host. */
const quietly =
  (handler) =>
  async (...given) => {
    try {
      return await handler(...given);
    } catch {
      return undefined;
    }
  };

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

interface Hit {
  weak?: boolean;
  memory: {
    id: string;
    text: string;
    kind: string;
    stale: boolean;
    doubts: unknown[];
    conflicts: string[];
  };
}

interface Item extends vscode.QuickPickItem {
  id: string;
}

let client: LanguageClient;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const command = vscode.workspace.getConfiguration("somna").get("path", "somna");
  const documentSelector = [{ scheme: "file" }, { scheme: "untitled" }];
  client = new LanguageClient("somna", "Somna", { command, args: ["lsp"] }, { documentSelector });
  context.subscriptions.push(
    vscode.commands.registerCommand("somna.pickMemory", recall),
    vscode.commands.registerCommand("somna.rememberSelection", remember),
  );
  await client
    .start()
    .catch(() => complain(`Cannot start ${command}. Install it, or set somna.path.`));
}

export function deactivate(): Promise<void> | undefined {
  return client?.stop();
}

/** Results follow the typing. An answer to an older question is dropped. */
function recall(): void {
  const uri = projectUri();
  const picker = vscode.window.createQuickPick<Item>();
  picker.placeholder = "Ask a question, or type some words";
  picker.onDidChangeValue(async (query) => {
    picker.busy = true;
    try {
      const { hits } = query.trim()
        ? await client.sendRequest<{ hits: Hit[] }>("memory/recall", { query, uri })
        : { hits: [] };
      if (query === picker.value) picker.items = hits.map(item);
    } catch (error) {
      picker.hide();
      complain(error);
    } finally {
      picker.busy = false;
    }
  });
  picker.onDidAccept(() => {
    const [chosen] = picker.selectedItems;
    picker.hide();
    if (chosen) void run("show", { uri, ids: [chosen.id] });
  });
  picker.onDidHide(() => picker.dispose());
  picker.show();
}

async function remember(): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const selection = editor && !editor.selection.isEmpty ? editor.selection : undefined;
  const text = await vscode.window.showInputBox({
    title: "Remember",
    prompt: selection && "About the selected code. Leave this empty to store the selection itself.",
  });
  if (text === undefined || (!text && !selection)) return;
  await run("remember", {
    text: text || undefined,
    uri: editor && client.code2ProtocolConverter.asUri(editor.document.uri),
    range: client.code2ProtocolConverter.asRange(selection),
  });
}

function item({ memory, weak }: Hit): Item {
  const marks = [
    memory.kind,
    weak && "weak",
    memory.stale ? "stale" : memory.doubts.length && "doubted",
    memory.conflicts.length && "in conflict",
  ];
  return {
    id: memory.id,
    // `$(name)` would be drawn as an icon.
    label: memory.text.replace(/\s+/g, " ").slice(0, 200).replaceAll("$(", "$ ("),
    description: marks.filter(Boolean).join(" · "),
    alwaysShow: true,
  };
}

function projectUri(): string | undefined {
  const file = vscode.window.activeTextEditor?.document.uri;
  return file && vscode.workspace.getWorkspaceFolder(file)?.uri.toString();
}

async function run(command: string, argument: object): Promise<void> {
  const params = { command: `somna.${command}`, arguments: [argument] };
  await client.sendRequest("workspace/executeCommand", params).catch(complain);
}

function complain(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  void vscode.window.showErrorMessage(`Somna: ${message.replaceAll("](", "] (")}`);
}

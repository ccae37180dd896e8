import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  type ClientCapabilities,
  type CodeAction,
  CodeActionKind,
  type CodeActionParams,
  createConnection,
  DidChangeWatchedFilesNotification,
  type Hover,
  type HoverParams,
  type InitializeParams,
  type InitializeResult,
  MessageType,
  ShowMessageNotification,
  TextDocuments,
  TextDocumentSyncKind,
} from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import manifest from '../../package.json' with { type: 'json' };
import { contains } from '../host/checked-tree.js';
import { selfAndAncestors, statsOf } from '../host/paths.js';
import { printable } from '../report/terminal.js';
import { CheckerProcess } from './checker-process.js';
import { codeActionsOf } from './code-actions.js';
import { chartOf, looksLikeManifest, OpenFiles, pathOf, savedText, spellingOf } from './open-files.js';
import { configFaultsIn, Publisher } from './publisher.js';
import { Workspace, type WorkspaceEvents } from './workspace.js';

/** Edits that come closer than this are read once, since reading a large file for each would fall behind. */
const BURST_MS = 5;

class Server implements WorkspaceEvents {
  readonly #connection = createConnection(process.stdin, process.stdout);
  readonly #documents = new TextDocuments(TextDocument);
  readonly #open = new OpenFiles();
  readonly #publisher = new Publisher(this.#connection, (path) => this.#uriOf(path));
  /** The editor's folders, by its own spelling of each. */
  readonly #folders = new Map<string, Workspace>();
  /** The files and charts that are open outside those. */
  readonly #singles = new Map<string, Workspace>();
  /** The document that was just edited, and whether more edits have come since it was read. */
  #burst: { document: TextDocument; timer: NodeJS.Timeout; isUnread?: true } | undefined;
  #client: ClientCapabilities = {};

  listen(): void {
    const [connection, documents] = [this.#connection, this.#documents];
    connection.onInitialize((params) => this.#initialize(params));
    connection.onDidChangeWatchedFiles(({ changes }) => changes.forEach(({ uri }) => this.#changedOnDisk(uri)));
    connection.onHover((params) => this.#hover(params));
    connection.onCodeAction((params) => this.#codeActions(params));
    documents.onDidChangeContent(({ document }) => this.#typed(document));
    documents.onDidSave(({ document }) => this.#edited(document, true));
    documents.onDidClose(({ document }) => this.#closed(document.uri));
    connection.onShutdown(() => this.#shutDown());
    process.once('exit', () => void this.#shutDown());
    documents.listen(connection);
    connection.listen();
  }

  #shutDown(): Promise<void> {
    clearTimeout(this.#burst?.timer);
    for (const workspace of this.#workspaces) workspace.close();
    this.#folders.clear();
    this.#singles.clear();
    return CheckerProcess.endAll();
  }

  get #workspaces(): Workspace[] {
    return [...this.#folders.values(), ...this.#singles.values()];
  }

  #initialize({ capabilities, workspaceFolders, rootUri }: InitializeParams): InitializeResult {
    const connection = this.#connection;
    this.#client = capabilities;
    connection.onInitialized(() => {
      this.#changeFolders(workspaceFolders?.length ? workspaceFolders : rootUri ? [{ uri: rootUri }] : [], []);
      if (capabilities.workspace?.workspaceFolders)
        connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => this.#changeFolders(added, removed));
      const watching = { watchers: [{ globPattern: '**/*' }] };
      if (capabilities.workspace?.didChangeWatchedFiles?.dynamicRegistration)
        connection.client.register(DidChangeWatchedFilesNotification.type, watching).catch(() => {});
    });
    return {
      serverInfo: { name: manifest.name, version: manifest.version },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
        hoverProvider: true,
        codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
        workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
      },
    };
  }

  #changeFolders(added: readonly { uri: string }[], removed: readonly { uri: string }[]): void {
    for (const spelling of removed.flatMap(({ uri }) => spellingOf(uri) ?? [])) {
      this.#folders.get(spelling)?.close();
      this.#folders.delete(spelling);
    }
    for (const { uri } of added) {
      const spelling = spellingOf(uri);
      if (spelling && !this.#folders.has(spelling)) this.#folders.set(spelling, new Workspace(pathOf(uri)!, '.', this));
    }
    this.#followSingles();
  }

  #followSingles(): void {
    const folders = [...this.#folders.values()];
    const outside = this.#open.all.filter(({ path }) => !folders.some((folder) => folder.holds(path)));
    const wanted = new Set(
      outside.flatMap(
        (file) => chartOf(file.path) ?? (this.#singles.has(file.path) || looksLikeManifest(file) ? file.path : []),
      ),
    );
    for (const [path, workspace] of this.#singles) {
      if (wanted.delete(path)) continue;
      workspace.close();
      this.#singles.delete(path);
    }
    for (const path of wanted) {
      // A file that was never saved may lack its folder too.
      const root = selfAndAncestors(path).find((each) => statsOf(each)?.isDirectory())!;
      this.#singles.set(path, new Workspace(root, relative(root, path) || '.', this));
    }
    this.onFindings();
  }

  #uriOf(path: string): string {
    const [spelling, folder] = [...this.#folders].find(([, { root }]) => contains(root, path)) ?? [];
    return this.#open.at(path)?.uri ?? pathToFileURL(folder ? join(spelling!, relative(folder.root, path)) : path).href;
  }

  #typed(document: TextDocument): void {
    if (this.#burst?.document === document) {
      this.#burst.isUnread = true;
      return void this.#burst.timer.refresh();
    }
    // The first edit does not wait, and is what a half-typed text after it falls back on.
    this.#edited(document);
    this.#burst = { document, timer: setTimeout(() => this.#endBurst(), BURST_MS) };
  }

  #endBurst(): void {
    const { document, timer, isUnread } = this.#burst ?? {};
    this.#burst = undefined;
    clearTimeout(timer);
    if (document && isUnread) this.#edited(document);
  }

  #edited(document: TextDocument, isSaved = false): void {
    this.#endBurst();
    const path = pathOf(document.uri);
    if (!path) return;
    const file = this.#open.update(path, document, isSaved);
    for (const workspace of this.#workspaces) workspace.edited(file);
    if (isSaved) this.#changedOnDisk(document.uri);
    if (!this.#workspaceOf(document.uri)) this.#followSingles();
  }

  #closed(uri: string): void {
    this.#endBurst();
    const path = pathOf(uri);
    if (!path) return;
    const wasUnsaved = this.#open.at(path)?.file.judged !== savedText(path);
    const file = this.#open.close(path);
    this.#followSingles();
    for (const workspace of this.#workspaces) workspace.edited(file);
    if (wasUnsaved) this.#changedOnDisk(uri);
  }

  #changedOnDisk(uri: string): void {
    const path = pathOf(uri);
    if (path) for (const workspace of this.#workspaces) workspace.changedOnDisk(path);
  }

  /** The innermost, where folders lie in each other. */
  #workspaceOf(uri: string): { workspace: Workspace; path: string } | undefined {
    const path = pathOf(uri) ?? '';
    const [workspace] = this.#workspaces
      .filter((each) => path && each.holds(path))
      .sort((a, b) => b.root.length - a.root.length);
    return workspace && { workspace, path };
  }

  async #hover({ textDocument, position }: HoverParams): Promise<Hover | undefined> {
    this.#endBurst();
    const { workspace, path = '' } = this.#workspaceOf(textDocument.uri) ?? {};
    const isMarkdown = this.#client.textDocument?.hover?.contentFormat?.includes('markdown') ?? true;
    const value = await workspace?.ask({ about: 'hover', path, range: { start: position, end: position }, isMarkdown });
    return value ? { contents: { kind: isMarkdown ? 'markdown' : 'plaintext', value } } : undefined;
  }

  async #codeActions({ textDocument, range, context: { only } }: CodeActionParams): Promise<CodeAction[]> {
    this.#endBurst();
    if (only && !only.includes(CodeActionKind.QuickFix)) return [];
    const { workspace, path = '' } = this.#workspaceOf(textDocument.uri) ?? {};
    const fixes = (await workspace?.ask({ about: 'fixes', path, range })) ?? [];
    return codeActionsOf(fixes, { open: this.#open, client: this.#client, uriOf: (each) => this.#uriOf(each) });
  }

  openFiles(): OpenFiles['all'] {
    return this.#open.all;
  }

  onFindings(): void {
    this.#publisher.publish(this.#workspaces, (path) => this.#open.at(path)?.file.version);
  }

  onFailure(failure: string): void {
    if (configFaultsIn(failure).length > 0) return;
    const message = `sccout judged nothing: ${printable(failure)}`;
    void this.#connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Error, message });
  }

  onCheck(): () => void {
    const progress = this.#connection.window.createWorkDoneProgress().catch(() => undefined);
    void progress.then((shown) => shown?.begin('sccout', undefined, 'checking'));
    return () => void progress.then((shown) => shown?.done());
  }
}

/** Speaks the Language Server Protocol on standard input and output, until the editor ends it. */
export function runServer(): void {
  new Server().listen();
}

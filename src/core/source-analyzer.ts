import type { Drafts } from './editor.js';
import type { InputError } from './install.js';
import type { OutlinedSource } from './main-package.js';

/** Verbs on one resource or URL that `fix` granted to a program. */
export interface GrantedRule {
  group?: string;
  resource?: string;
  name?: string;
  url?: string;
  verbs: string[];
  isClusterWide: boolean;
}

/** A rule with the folder of the program that needs it, from the root of the source, and the file that makes the request. */
export interface ProgramGrant {
  main: string;
  file: string;
  rule: GrantedRule;
}

/** A language in which operators are written. */
export interface SourceAnalyzer {
  /** Whether this folder holds a project in the language. */
  detect(root: string): boolean;
  /** Works out what each of its programs asks of the API server. */
  analyze(root: string): Promise<{ source: OutlinedSource; problems: InputError[] }>;
  /** Writes grants into the source that roles are generated from, so that generating them again keeps the fix. */
  recordGrants(root: string, grants: readonly ProgramGrant[], drafts: Drafts): Promise<Drafts>;
}

import type { FoundFile } from '../../core/input.js';
import type { InputError } from '../../core/install.js';
import { checkText, readStandardInput, readText } from '../../host/file-text.js';
import { STDIN_PATH } from '../../host/paths.js';

/** The text of a file that was found, which may be standard input. */
export async function contentOf({ name, path, content }: FoundFile, stdin?: string): Promise<string | InputError> {
  if (content !== undefined) return content;
  if (path !== STDIN_PATH) return readText(name, path);
  return stdin === undefined ? readStandardInput(name) : checkText(name, stdin);
}

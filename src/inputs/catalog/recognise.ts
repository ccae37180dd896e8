// Tells catalogues and saved images from other files, by their content. Every run loads this.
import { join } from 'node:path';
import type { CatalogChoice, FoundFile } from '../../core/input.js';
import { collect } from '../../host/archive/bytes.js';
import { decode, MAX_FILE_BYTES } from '../../host/file-text.js';
import { host } from '../../host/host.js';
import { isReference, statsOf, STDIN_PATH } from '../../host/paths.js';
import { mentionsDeployer } from '../parsing/deployers.js';
import { contentOf } from '../discovery/content.js';
import type { LoadRun } from '../discovery/kind.js';

const SCHEMA = /\b[sS]chema["']?\s*:\s*["']?olm\.(?:package|channel|bundle|deprecations|template|semver|composite)\b/;
const HEAD_BYTES = 8 * 1024 * 1024;

export function makesChoice({ packages = [], channel, bundleVersion }: CatalogChoice = {}): boolean {
  return packages.length > 0 || (channel ?? bundleVersion) !== undefined;
}

/** `PATH#NAME` chooses a package or a bundle of a catalogue. */
export function splitChoice(given: string): { path: string; name?: string } {
  const [, path, name] = /^(.+)#([^#/]+)$/.exec(given) ?? [];
  return path && !host().exists(given) && (host().exists(path) || isReference(path)) ? { path, name } : { path: given };
}

/** An OCI layout, or a reference to anything but a chart. */
export function isImagePath(path: string): boolean {
  return isReference(path) ? !path.startsWith('oci://') : host().exists(join(path, 'oci-layout'));
}

/** What a file may be. Its content is kept on it if it cannot be read again. */
export async function sniff(file: FoundFile, stdin?: string): Promise<'catalog' | 'binary' | undefined> {
  const { path } = file;
  const stats = path === STDIN_PATH ? undefined : statsOf(path);
  if (!stats?.isFile()) {
    file.content = await contentOf(file, stdin);
    file.mentionsDeployer = typeof file.content === 'string' && mentionsDeployer(file.content);
    return typeof file.content === 'string' && SCHEMA.test(file.content) ? 'catalog' : undefined;
  }
  try {
    const bytes = stats.size > MAX_FILE_BYTES ? await collect(host().stream(path, HEAD_BYTES)) : host().read(path);
    const isUtf16 = /^(?:fffe|feff)/.test(bytes.toString('hex', 0, 2));
    if (!isUtf16 && bytes.includes(0)) return 'binary';
    file.mentionsDeployer = mentionsDeployer(isUtf16 ? decode(bytes) : bytes);
    return (isUtf16 || bytes.includes('olm.')) && SCHEMA.test(decode(bytes)) ? 'catalog' : undefined;
  } catch {
    // Whoever reads it next names the cause.
    return undefined;
  }
}

export interface Candidates {
  files: FoundFile[];
  /** Those that were named. */
  binaries: FoundFile[];
}

/** What may be of this kind. A named archive is taken for a chart by its name alone. */
export async function candidatesIn({ walked, stdin, taken }: LoadRun): Promise<Candidates> {
  const [files, binaries] = [[] as FoundFile[], [] as FoundFile[]];
  for (const file of walked.folders.flatMap((folder) => (folder.laidOut ? [] : folder.files))) {
    const type = file.reach === 'named' || !taken.has(file.path) ? await sniff(file, stdin) : undefined;
    if (type === 'catalog') files.push(file);
    else if (type === 'binary' && file.reach === 'named') binaries.push(file);
  }
  const packed = walked.inputs.filter(({ reach, path }) => reach === 'named' && /\.t(?:ar\.)?gz$/.test(path));
  binaries.push(...packed.filter(({ path }) => statsOf(path)?.isFile()));
  return { files, binaries };
}

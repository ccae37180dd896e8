// Finds the verdicts that belong to a place in a file.
import { dirname } from 'node:path';
import { groupBy, unique } from '../../core/collections.js';
import { contains } from '../../host/checked-tree.js';
import { refKey } from '../../k8s/object.js';
import type { Row } from '../../pipeline/judge/judgement.js';
import { locate } from '../../yaml/locate.js';
import { realPathOfName } from './diagnostics.js';
import type { HeldInstall } from './held-install.js';
import { linesOf } from './lines.js';

/** The YAML document around a line. Lines are counted from 0. */
export function documentAt(text: string, line: number): { first: number; last: number; text: string } {
  const lines = linesOf(text);
  const first = lines.findLastIndex((each, at) => at <= line && each.startsWith('---')) + 1;
  const next = lines.findIndex((each, at) => at >= first && each.startsWith('---'));
  const last = (next < 0 ? lines.length : next) - 1;
  return { first, last, text: lines.slice(first, last + 1).join('') };
}

/** A template is no YAML, so its kind and name are told from its text. Each is empty where an action prints it. */
function headOf(document: string): Record<'kind' | 'name', string> {
  const valueOf = (pattern: RegExp): string => pattern.exec(document)?.[1] ?? '';
  return { kind: valueOf(/^kind: *["']?(\w*)/m), name: valueOf(/^ {1,4}name: *["']?([\w.-]*)/m) };
}

/** Kustomize may have put a prefix or a suffix to the name. */
function named(rows: readonly Row[], name: string): Row[] {
  const same = rows.filter(({ verdict }) => verdict.name === name);
  return same.length > 0 ? same : rows.filter(({ verdict }) => `-${verdict.name}-`.includes(`-${name}-`));
}

/** Whether a file lies where a kustomization keeps its patches: in its folder, or beside one of its resources. */
function mayPatch({ kept, files, isRendered }: HeldInstall, path: string): boolean {
  const install = kept?.checked.install;
  if (!install || !isRendered || install.renderings) return false;
  return (
    contains(realPathOfName(install.name), path) || [...files.keys()].some((own) => dirname(own) === dirname(path))
  );
}

/** The verdicts on the workload that is written or patched at a line, or on those that are rendered from there. */
export function rowsAt(held: HeldInstall, path: string, text: string, line: number): Row[] {
  const { kept, files, shown } = held;
  const rows = kept?.judgement.rows ?? [];
  const document = documentAt(text, line);
  const { kind, name } = headOf(document.text);
  if (!files.has(path)) {
    const ofKind = mayPatch(held, path) ? rows.filter(({ verdict }) => verdict.kind === kind) : [];
    // A JSON patch or a values file names no object, but a finding may lead there.
    const objects = shown.located.flatMap(({ path: own, diagnostic: { range, related = [] }, finding }) => {
      const isHere = [{ path: own, range }, ...related].some((at) => at.path === path && at.range.start.line === line);
      return isHere && finding?.object ? refKey(finding.object) : [];
    });
    return unique([...named(ofKind, name), ...rows.filter(({ verdict }) => objects.includes(refKey(verdict)))]);
  }
  const own = rows.filter(({ workload }) => workload.manifest.origin.document.file === files.get(path));
  if (own.some(({ workload }) => workload.manifest.origin.document.isRendered)) {
    const alike = own.filter(({ verdict }) => ['', 'ClusterServiceVersion', 'List', verdict.kind].includes(kind));
    const found = named(alike, name);
    return found.length > 0 ? found : alike;
  }
  const starts = groupBy(own, ({ workload }) => locate(workload.manifest.origin).line - 1);
  const inDocument = [...starts.keys()].filter((start) => start >= document.first && start <= document.last);
  // A List, a Template or a CSV may hold several.
  const above = inDocument.filter((start) => start <= line);
  return (above.length > 0 ? [Math.max(...above)] : inDocument).flatMap((start) => starts.get(start)!);
}

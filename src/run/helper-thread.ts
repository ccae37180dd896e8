// The script of the thread that helper.ts starts.
import { parentPort, workerData } from 'node:worker_threads';
import { judge } from '../judge/judgement.js';
import { type BundleFolder, loadBundle } from '../load/bundle-folder.js';
import { type ParsedFile, parseFile } from '../load/classify.js';
import { readText } from '../load/file-text.js';
import { auditOne } from './audit-one.js';
import { checkOne } from './check-one.js';
import { type Answer, type Assignment, claim, type Claims, type Helped } from './helper.js';
import { resultOf, resultScopeOf } from './install-result.js';
import { settingsOf } from './options.js';

const [{ command, options, target, bundles }, claims] = workerData as [Assignment, Claims];
const examine = command === 'audit' ? auditOne : checkOne;
const scope = resultScopeOf(options);
const settings = settingsOf(target.options);

/** None for a folder that is no bundle or has nothing to judge, since what follows from that depends on the others. */
async function outcomeOf(folder: BundleFolder): Promise<Helped[] | undefined> {
  const parsed: ParsedFile[] = [];
  for (const file of folder.files) parsed.push(parseFile(file, await readText(file.name, file.path)));
  const all = await loadBundle(folder, parsed);
  if (!all) return undefined;
  const outcome: Helped[] = [];
  for (const loaded of all) {
    if ('install' in loaded) {
      const { install } = loaded;
      const judged = { name: install.name, install, judgement: judge(install, settings), target };
      if (!judged.judgement.hasSubstance) return undefined;
      outcome.push({ result: await resultOf(judged, await examine(judged), scope) });
    } else outcome.push(loaded);
  }
  return outcome;
}

for (let index = bundles.length - 1; index >= 0 && claim(claims, index); index--)
  parentPort?.postMessage({ index, outcome: await outcomeOf(bundles[index]!) } satisfies Answer);

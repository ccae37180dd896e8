import type { Remark } from '../load/loaded.js';
import type { Assignment } from './helper.js';
import { type Examined, resultOf, resultScopeOf } from './install-result.js';
import { type JudgedInstall, judgeInstalls, type NamedResult, type StartHelper } from './judged-installs.js';
import type { RunOptions } from './options.js';

/** With fewer, the main thread is done before a second one is up to speed. */
const FEWEST_TO_SHARE = 80;

/** The command's result for each install, in the order of the input, whichever thread judged it. */
export async function* resultsOf(
  command: Assignment['command'],
  examine: (judged: JudgedInstall) => Promise<Examined>,
  options: RunOptions,
): AsyncGenerator<Remark | NamedResult> {
  const startHelper: StartHelper = async (target, bundles) => {
    if (!options.helperScript || bundles.length < FEWEST_TO_SHARE) return undefined;
    const { Helper } = await import('./helper.js');
    try {
      return new Helper(options.helperScript, { command, options, target, bundles });
    } catch {
      // Node's permission model, or a limit on processes, may allow no further thread.
      return undefined;
    }
  };
  const scope = resultScopeOf(options);
  for await (const judged of judgeInstalls(options, startHelper)) {
    if (!('judgement' in judged)) yield judged;
    else
      yield { name: judged.name, target: judged.target, result: await resultOf(judged, await examine(judged), scope) };
  }
}

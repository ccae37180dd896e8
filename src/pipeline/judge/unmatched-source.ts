import { ensure, unique } from '../../core/collections.js';
import type { InputError } from '../../core/install.js';
import type { OutlinedSource } from '../../core/main-package.js';
import { listed } from '../../core/phrases.js';
import { programsOf } from '../../simulate/go/programs.js';
import type { Judgement } from './judgement.js';

/** Notes which of the sources that were named no workload of a run is known to run. */
export class NamedSources {
  readonly #uses = new Map<string, { executables: string[]; isRun: boolean }>();

  note({ distinctSimulations, expanded, workloads }: Judgement): void {
    const { source } = expanded.settings;
    if (!source || source.isFound || source.binaries.length === 0 || workloads.length === 0) return;
    const use = ensure(this.#uses, source.name, () => ({ executables: executablesOf(source), isRun: false }));
    use.isRun ||= programsOf(distinctSimulations.at(-1)!).length > 0;
  }

  get unmatched(): InputError[] {
    return [...this.#uses]
      .filter(([, { isRun }]) => !isRun)
      .map(([file, { executables }]) => ({
        file,
        title: `no workload is known to run the source in ${file}`,
        message: `no container's command or image names what it builds (${listed(executables)}), so its requests were not judged`,
        help: "name only the operator's install, or give its container a command that names the executable",
      }));
  }
}

const executablesOf = ({ mains }: OutlinedSource): string[] => unique(mains.flatMap(({ executables }) => executables));

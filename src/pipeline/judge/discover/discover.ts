import { groupBy } from '../../../core/collections.js';
import type { Install, Operands } from '../../../core/install.js';
import type { FieldSource, Place } from '../../../core/manifest.js';
import type { UnjudgedDraft } from '../../../core/unjudged.js';
import type { Project } from '../../../inputs/discovery/project.js';
import type { Settings } from '../../../simulate/settings.js';
import { judge, type Judgement } from '../judgement.js';
import type { RunOptions } from '../../options/options.js';
import { FINDERS } from './all.js';

export async function operandPathsIn(project: Project, options: RunOptions): Promise<string[]> {
  const paths: string[] = [];
  for (const finder of FINDERS) paths.push(...((await finder.operandPaths?.(project, options)) ?? []));
  return paths;
}

export async function leftOverIn(project: Project, options: RunOptions): Promise<UnjudgedDraft[]> {
  const all: UnjudgedDraft[] = [];
  for (const finder of FINDERS) all.push(...((await finder.leftOver?.(project, options)) ?? []));
  return all;
}

function joined(earlier: Settings['operandsIn'], later: Settings['operandsIn']): Settings['operandsIn'] {
  if (!earlier || !later) return earlier ?? later;
  return (namespace): Operands => {
    const [a, b] = [earlier(namespace), later(namespace)];
    return {
      manifests: [...a.manifests, ...b.manifests],
      problems: [...a.problems, ...b.problems],
      parameters: [...a.parameters, ...b.parameters],
      assumptions: [...a.assumptions, ...b.assumptions],
    };
  };
}

/** Operands and samples may come of other charts, which the install's own trace does not know. */
export function withForeignTraces(install: Install): Install {
  const trace: Install['trace'] = async (places) => {
    const sources = new Map<Place, FieldSource | undefined>();
    for (const [traceOf, own] of groupBy(places, ({ document }) => document.trace ?? install.trace))
      for (const [index, source] of ((await traceOf?.(own)) ?? []).entries()) sources.set(own[index]!, source);
    return places.map((place) => sources.get(place) ?? { position: { file: place.document.file } });
  };
  return { ...install, trace };
}

/** Judges an install with all that its project holds for it. */
export async function judgeInProject(
  given: Install,
  start: Settings,
  project: Project | undefined,
  options: RunOptions,
): Promise<{ install: Install; judgement: Judgement }> {
  let [install, settings] = [withForeignTraces(given), start];
  let judgement = judge(install, settings);
  for (const finder of FINDERS) {
    const finds = project && (await finder.find(judgement, project, options));
    if (!finds) continue;
    const { used = [], unjudged = [], operandsIn } = finds;
    if (!finds.settings && !operandsIn && used.length + unjudged.length === 0) continue;
    install = {
      ...install,
      discovered: [...(install.discovered ?? []), ...used],
      unjudged: [...(install.unjudged ?? []), ...unjudged],
    };
    settings = { ...settings, ...finds.settings, operandsIn: joined(settings.operandsIn, operandsIn) };
    judgement = judge(install, settings);
  }
  return { install, judgement };
}

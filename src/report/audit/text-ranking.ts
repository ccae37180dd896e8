import { groupBy } from '../../core/collections.js';
import { type Cell, installTitle, type Paint, printable, table } from '../terminal.js';
import { gistOf } from './paths.js';
import type { Standing } from './standings.js';
import { styleOf } from './text-standing.js';
import { loweringCell, SHORT_VERDICTS } from './words.js';

const NAME_WIDTH = 32;

/** The folder that all names start with, if they are too long with it. */
function sharedFolder(names: readonly string[]): string {
  if (names.every((name) => name.length <= NAME_WIDTH)) return '';
  const parts = names[0]?.match(/[^/]*\//g) ?? [];
  const folders = parts.map((_, index) => parts.slice(0, index + 1).join(''));
  const shared = folders.findLast((folder) => names.every((name) => name.startsWith(folder))) ?? '';
  // What a deployer installs is called `Kind/name`.
  return /^(?:Application|Kustomization|HelmRelease)\//.test(shared) ? '' : shared;
}

/** Wide enough for nine names in ten, so that a few long ones do not push every row apart. */
function nameWidth(names: readonly string[]): number {
  const lengths = names.map(({ length }) => length).sort((a, b) => a - b);
  const usual = lengths[Math.floor(lengths.length * 0.9)] ?? 0;
  return Math.max('INSTALL'.length, usual, Math.min(lengths.at(-1) ?? 0, NAME_WIDTH));
}

function mayReachFurther({ safest, verdict }: Standing): boolean {
  return safest.lowerLimit === true && verdict !== 'as good as cluster admin';
}

function cellsOf(standing: Standing): Cell[] {
  const { verdict, safest } = standing;
  const more = mayReachFurther(standing) && verdict !== 'undecided' ? '+' : '';
  const gist = gistOf(standing);
  return [
    { text: SHORT_VERDICTS[verdict] + more, style: styleOf(verdict) },
    { text: safest.installMode?.replace(/Namespaces?$/, '') ?? '-' },
    { text: loweringCell(standing) },
    { text: safest.unbound ? `if bound: ${gist || 'no path'}` : gist },
  ];
}

/** A row for each install, under a heading for each verdict. A name is never cut. */
export function rankingParagraphs(standings: readonly Standing[], paint: Paint): string[][] {
  const installs = standings.map(({ install }) => install);
  const folder = sharedFolder(installs.map(({ name }) => name));
  const nameOf = ({ install, releases }: Standing): string =>
    `${installTitle(install.name, installs, folder)}${releases ? ` (${releases.join(', ')})` : ''}`;
  const width = nameWidth(standings.map(nameOf));
  const padded = (name: string): string => `${name.padEnd(width)}  `;
  const head = ['REACH', 'MODE', 'REMOVE', 'WHY'].map((text): Cell => ({ text, style: 'dim' }));
  const sections = [...groupBy(standings, ({ verdict }) => verdict)].map(([verdict, own]) => {
    const names = [paint('dim', padded('INSTALL')), ...own.map((standing) => padded(nameOf(standing)))];
    const lines = table([head, ...own.map(cellsOf)], paint).map((line, index) => `${names[index]}${line}`);
    return [paint('bold', `${verdict} (${own.length})`), ...lines];
  });
  const legend = [
    folder && `The installs are in ${printable(folder)}`,
    'MODE: the safest install mode. REMOVE: the fewest rules whose removal lowers the reach, and to what.',
    standings.some(mayReachFurther) && '"undecided" or +: some rights could not be judged, so it may reach further.',
  ];
  return [...sections, legend.flatMap((line) => (line ? paint('dim', line) : []))];
}

import { posix } from 'node:path';
import type { FileOddity } from '../../../core/bundle.js';
import { groupBy, uniqueBy } from '../../../core/collections.js';
import type { RuleResult } from '../../../core/finding.js';
import { fileOfManifest, type Manifest, type Place, placeOf } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import { refOf, titleOf } from '../../../k8s/object.js';
import type { Rule } from '../../rule.js';
import { unjudgedFor } from '../left-out.js';

type Words = Pick<RuleResult, 'severity' | 'title' | 'label' | 'help'>;

/** `what` names the objects of the file that OLM does not read. */
const WORDS: Record<FileOddity, (what: string) => Words> = {
  'in-subfolder': () => ({
    severity: 'error',
    title: 'OLM cannot unpack the bundle',
    label: 'opm passes over a subfolder of manifests/, and the unpack job fails on it',
    help: 'move its files up into manifests/, or out of the bundle',
  }),
  'empty-start': (what) => ({
    severity: 'error',
    title: `OLM reads an empty object in place of ${what}`,
    label: 'the first document of the file holds only comments or blank lines, and OLM makes no InstallPlan step of it',
    help: 'remove the "---" above the first object, or the file if it holds none',
  }),
  'several-documents': (what) => ({
    title: `OLM does not install ${what}`,
    label: 'OLM reads only the first document of a file',
    help: 'give each object a file of its own in manifests/',
  }),
  'no-kind': (what) => ({
    title: `OLM does not install ${what}`,
    label: 'the object has no kind, so OLM passes over the file',
    help: 'add its kind, or remove the file',
  }),
  hidden: (what) => ({
    title: `the catalogue leaves out ${what}`,
    label: "opm passes over a file whose name starts with a dot, yet OLM installs it from the bundle's image",
    help: 'rename the file, or remove it',
  }),
};

const startOf = (file: string): Place => ({ document: { file, text: '', offset: 0, line: 1, column: 1 }, path: [] });

function resultFor(file: string, oddity: FileOddity, unread: readonly Manifest[]): RuleResult {
  const [first, ...others] = unread;
  const what = listed(unread.map(({ object }) => titleOf(refOf(object)))) || posix.basename(file);
  return {
    ...WORDS[oddity](what),
    subject: posix.basename(file),
    place: first ? placeOf(first, ['kind']) : startOf(file),
    related: others.map((each) => ({
      place: placeOf(each, ['kind']),
      message: `${titleOf(refOf(each.object))} is left out too`,
    })),
    object: first && refOf(first.object),
  };
}

export const ignoredManifest: Rule<'olm/ignored-manifest'> = {
  id: 'olm/ignored-manifest',
  level: 'warning',
  summary: 'OLM does not read a document, a file or a folder of a bundle.',
  isSameInEveryMode: true,
  hidesRights: true,
  inAudit: (result) => ({ ...result, severity: 'note' }),
  *check({ expanded: { install, settings, leftOut } }) {
    if (!install.bundleFiles || settings.olm === 'v1') return;
    const unread = leftOut.filter(({ why }) => why === 'unread').map(({ manifest }) => manifest);
    const inFile = groupBy(unread, fileOfManifest);
    const inFolder = groupBy(unread, (manifest) => posix.dirname(fileOfManifest(manifest)));
    const odd = uniqueBy([...install.bundleFiles.odd], ([file, oddity]) =>
      oddity === 'in-subfolder' ? posix.dirname(file) : file,
    );
    for (const [file, oddity] of odd) {
      const own = oddity === 'in-subfolder' ? inFolder.get(posix.dirname(file)) : inFile.get(file);
      if (own || oddity !== 'several-documents') yield resultFor(file, oddity, own ?? []);
    }
  },
  unjudgedRights: (simulation) =>
    unjudgedFor(simulation, ['unread'], {
      reason: 'OLM does not read it where it stands',
      help: 'give it a file of its own in manifests/',
    }),
};

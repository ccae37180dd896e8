import type { FieldPath } from '../../../k8s/field-path.js';
import type { Pod } from '../../../k8s/pod.js';
import { entriesOf } from './collections.js';
import type { Evaluator } from './evaluator.js';
import { fieldOf, target } from './fields.js';
import { optionsOf, type Origin, type Term } from './terms.js';

/** `true` is a scalar, and a list holds the form of its items. A name in JSON is that in Go, but for its case. */
type Form = true | readonly [Form] | { readonly [field: string]: Form };

const CONTEXT = {
  runAsUser: true,
  runAsNonRoot: true,
  seLinuxOptions: { user: true, role: true, type: true, level: true },
  seccompProfile: { type: true, localhostProfile: true },
} as const;
const CONTAINER: Form = {
  ports: [{ hostPort: true }],
  securityContext: { ...CONTEXT, privileged: true, allowPrivilegeEscalation: true, capabilities: { add: [true] } },
};
const POD: Form = {
  hostNetwork: true,
  hostPID: true,
  hostIPC: true,
  hostUsers: true,
  securityContext: { ...CONTEXT, fsGroup: true, supplementalGroups: [true], sysctls: [{ name: true }] },
  initContainers: [CONTAINER],
  containers: [CONTAINER],
  volumes: [{ hostPath: {}, nfs: {} }],
};

export interface Setting {
  path: FieldPath;
  origin: Origin;
  from?: string;
}

/** One reading of a pod: of what is sure, or of all that is possible. */
export class PodReader {
  readonly settings: Setting[] = [];
  /** The fields of which nothing is known. */
  readonly unknown: FieldPath[] = [];
  /** The fields that have a value on some paths only, or several. */
  readonly unsure: FieldPath[] = [];
  readonly #evaluator: Evaluator;
  readonly #wantsSure: boolean;

  constructor(evaluator: Evaluator, wanted: 'sure' | 'possible') {
    this.#evaluator = evaluator;
    this.#wantsSure = wanted === 'sure';
  }

  read(spec: Term): Pod['spec'] {
    return (this.#read(spec, POD, ['spec']) ?? {}) as Pod['spec'];
  }

  #read(term: Term, form: Form, path: FieldPath, origin?: Origin): unknown {
    const held = target(this.#evaluator, term);
    const options = optionsOf(held);
    if (options.some((option) => option.is === 'unknown')) this.unknown.push(path);
    if (options.every(({ is }) => is === 'zero' || is === 'unknown')) return undefined;
    const value =
      form === true
        ? this.#scalar(options, path)
        : Array.isArray(form)
          ? this.#list(held, form[0] as Form, path, origin)
          : this.#struct(held, form as Record<string, Form>, path, origin);
    if (value !== undefined && origin) this.settings.push({ path, origin, from: held.from });
    return value;
  }

  #scalar(options: readonly Term[], path: FieldPath): unknown {
    const values = options.flatMap((option) => (option.is === 'scalar' ? option.value : []));
    // Whichever of several fixed IDs a pod gets, it has a fixed one.
    const isSure = values.length === options.length && (values.length === 1 || values.every(Number.isInteger));
    if (!isSure) this.unsure.push(path);
    return isSure || !this.#wantsSure ? (values.find(Boolean) ?? values[0]) : undefined;
  }

  #list(term: Term, form: Form, path: FieldPath, origin?: Origin): unknown[] {
    const items: unknown[] = [];
    for (const { value, isMaybe } of entriesOf(this.#evaluator, term)) {
      if (isMaybe && this.#wantsSure) continue;
      const item = this.#read(value, form, [...path, items.length], origin);
      if (item !== undefined) items.push(item);
    }
    return items;
  }

  #struct(term: Term, form: Record<string, Form>, path: FieldPath, outer?: Origin): unknown {
    const structs = optionsOf(term).filter((option) => option.is === 'struct');
    if (Object.keys(form).length === 0) return this.#wantsSure && term.is !== 'struct' ? undefined : {};
    const fields = Object.entries(form).flatMap(([name, inner]) => {
      const origin = structs.map(({ setAt }) => setAt?.get(name.toLowerCase())).find(Boolean) ?? outer;
      const value = this.#read(fieldOf(this.#evaluator, term, name), inner, [...path, name], origin);
      return value === undefined ? [] : [[name, value] as const];
    });
    const known = Object.fromEntries(fields);
    // Without its type, a profile would be refused for what is only unknown.
    return path.at(-1) === 'seccompProfile' && known['type'] === undefined ? undefined : known;
  }
}

/** A pod's own UID counts only if some container is sure to inherit it. */
export function isUidInherited(
  { initContainers = [], containers = [] }: Pod['spec'],
  reader: PodReader,
  all: PodReader,
): boolean {
  const doubts = [...reader.unknown, ...reader.unsure];
  const inherits = (list: string, index: number): boolean => {
    const uid = ['spec', list, index, 'securityContext', 'runAsUser'];
    return !doubts.some((path) => path.length > 2 && path.every((step, at) => step === uid[at]));
  };
  if (containers.length + initContainers.length === 0) return !all.unknown.some(([, list]) => list === 'containers');
  return (
    containers.some((_, index) => inherits('containers', index)) ||
    initContainers.some((_, index) => inherits('initContainers', index))
  );
}

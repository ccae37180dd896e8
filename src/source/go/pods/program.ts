import { ensure } from '../../../core/collections.js';
import type { Declaration, Package, Packages, Unit } from '../packages.js';
import { child, perNode, type Syntax, textOf } from '../syntax.js';
import type { Type } from './terms.js';
import { Types } from './types.js';

/** The methods through which a framework hands over a custom resource, or its name. */
const HANDLER = /^(Reconcile\(.*Request\b|ReconcileKind\(|Handle\(.*(runtime\.Object|Event)\b)/s;
const ASSIGNED =
  /(?<![\w.])((?:\w+\.)*\w+)(?:\[[^\]\n]*\])?(?:, *\w+)* *[-+|]?=(?!=)|(?:Var\w?|Unmarshal|Decode)\((?:[^()\n]*, *)?&([\w.]+)/g;

/** The variables that a function may change, each with the path of its package. */
const assignedIn = perNode((unit: Unit, node) => {
  const names = new Set<string>();
  if (!/^(function|method)_/.test(node.type)) return names;
  for (const [, assigned, filled] of textOf(unit, node).matchAll(ASSIGNED)) {
    const [first = '', second] = (assigned ?? filled ?? '').split('.');
    const imported = unit.imports.get(first);
    names.add(imported ? `${imported}.${second}` : `${unit.package.path}.${first}`);
  }
  return names;
});

/** What holds of a binary's source whichever resource it is run on. */
export class BinaryFacts {
  readonly types: Types;
  readonly linked: readonly Package[];
  readonly #methods: (Declaration & { name: string })[];
  readonly #defaulters = new Map<Syntax | undefined, Declaration[]>();
  readonly #changed = new Map<string, boolean>();

  constructor(packages: Packages, linked: readonly Package[]) {
    this.types = new Types(packages, linked);
    this.linked = linked;
    this.#methods = linked.flatMap(({ methods }) =>
      [...methods.values()].flatMap((named) =>
        [...named].map(([name, method]) => ({ unit: method.unit, node: method.node, name })),
      ),
    );
  }

  handlers(): Declaration[] {
    // The method that `reconcile.AsReconciler` wraps takes the resource itself, as a controller's own helpers do.
    const isWrapped = ({ package: { units } }: Unit): boolean =>
      units.some(({ text }) => text.includes('.AsReconciler'));
    return this.#methods.filter(
      ({ name, unit, node }) =>
        HANDLER.test(name + textOf(unit, child(node, 'parameters'))) || (name === 'Reconcile' && isWrapped(unit)),
    );
  }

  isResource(type: Type): boolean {
    const fields = this.types.fieldsOf(type);
    return fields !== undefined && fields.has('ObjectMeta') && fields.has('TypeMeta') && fields.has('Spec');
  }

  /** The `Default` methods that a mutating webhook calls: the type's own, or one that takes it. */
  defaultersOf(type: Type): Declaration[] {
    return ensure(this.#defaulters, this.types.declarationOf(type)?.node, () => {
      const own = this.types.methodOf(type, 'Default');
      if (own?.path.length === 0 && child(own.node, 'parameters')?.children.length === 0) return [own];
      const { package: path = '', name } = this.types.nameOf(type) ?? {};
      const mention = new RegExp(`\\*(\\w+\\.)?${name}\\)`);
      return this.#methods.filter(
        ({ name: method, unit, node }) =>
          method === 'Default' &&
          child(node, 'parameters')?.children.length === 2 &&
          (unit.package.path === path || unit.package.imports.has(path)) &&
          mention.test(textOf(unit, node)),
      );
    });
  }

  /** Whether some function assigns to a package's variable or a part of it, or hands it to a flag or a decoder. */
  mayChange(pack: Package, name: string): boolean {
    const users = /^[A-Z]/.test(name) ? this.linked.filter(({ imports }) => imports.has(pack.path)) : [];
    const changes = (unit: Unit, node: Syntax): boolean =>
      textOf(unit, node).includes(name) && assignedIn(unit, node).has(`${pack.path}.${name}`);
    return ensure(this.#changed, `${pack.path}.${name}`, () =>
      [pack, ...users].some(({ units }) =>
        units.some((unit) => unit.text.includes(name) && unit.root.children.some((node) => changes(unit, node))),
      ),
    );
  }
}

import { ensure } from '../../../core/collections.js';
import type { Declaration, Package, Packages, TypeName } from '../packages.js';
import { child, childrenAs, type Syntax, textOf } from '../syntax.js';
import { type Type, typeAt } from './terms.js';

export interface Field {
  name: string;
  type: Type;
  isEmbedded: boolean;
  tag: string;
  /** The comments above it. */
  markers: string;
}

const MOST_EMBEDDING = 5;
const COLLECTIONS = /^(slice|array|implicit_length_array|map)_type$/;
const TEST_DOUBLE = /mock|fake/i;

/** What the declarations of a binary tell of its types. */
export class Types {
  readonly packages: Packages;
  readonly #linked: readonly Package[];
  readonly #names = new Map<Syntax, TypeName | undefined>();
  readonly #fields = new Map<Syntax, Map<string, Field>>();
  readonly #implementers = new Map<Syntax, Type[]>();

  constructor(packages: Packages, linked: readonly Package[]) {
    this.packages = packages;
    this.#linked = linked;
  }

  nameOf(type: Type | undefined): TypeName | undefined {
    if (!type) return undefined;
    if (!this.#names.has(type.node)) this.#names.set(type.node, this.packages.typeNamed(type.unit, type.node));
    return this.#names.get(type.node);
  }

  /** What a type is made of, below its pointers and names. None if that is in another module. */
  underlying(type: Type | undefined, depth = 0): Type | undefined {
    if (!type || depth > MOST_EMBEDDING) return undefined;
    if (type.node.type === 'pointer_type') return this.underlying(typeAt(type, type.node.children[0]), depth + 1);
    const name = this.nameOf(type);
    if (!name) return type;
    const declared = this.packages.declarationOf(name);
    return declared && this.underlying(typeAt(declared, child(declared.node, 'type')), depth + 1);
  }

  isA(type: Type | undefined, kind: 'map' | 'interface' | 'struct'): boolean {
    return this.underlying(type)?.node.type === `${kind}_type`;
  }

  elementOf(type: Type | undefined): Type | undefined {
    const under = this.underlying(type);
    return under && COLLECTIONS.test(under.node.type) ? typeAt(under, under.node.children.at(-1)) : undefined;
  }

  fieldsOf(type: Type | undefined): Map<string, Field> | undefined {
    const struct = this.underlying(type);
    if (struct?.node.type !== 'struct_type') return undefined;
    const { unit, node } = struct;
    return ensure(this.#fields, node, () => {
      const fields = new Map<string, Field>();
      let end = node.start;
      for (const field of node.children[0]?.children ?? []) {
        const [written, markers] = [typeAt(struct, child(field, 'type')), unit.text.slice(end, field.start)];
        end = field.end;
        if (!written) continue;
        const names = childrenAs(field, 'name').map((name) => textOf(unit, name));
        const isEmbedded = names.length === 0;
        for (const name of isEmbedded ? [/(\w+)(\[.*)?$/s.exec(textOf(unit, written.node))?.[1] ?? ''] : names)
          fields.set(name, { name, type: written, isEmbedded, tag: textOf(unit, child(field, 'tag')), markers });
      }
      return fields;
    });
  }

  embeddedIn(type: Type | undefined): Field[] {
    return [...(this.fieldsOf(type)?.values() ?? [])].filter(({ isEmbedded }) => isEmbedded);
  }

  /** The embedded fields that lead to the type which `has` something. */
  #promoted(type: Type | undefined, has: (type: Type) => boolean, depth = 0): string[] | undefined {
    if (!type || depth > MOST_EMBEDDING) return undefined;
    if (has(type)) return [];
    for (const field of this.embeddedIn(type)) {
      const rest = this.#promoted(field.type, has, depth + 1);
      if (rest) return [field.name, ...rest];
    }
    return undefined;
  }

  /** The way to a field. One that no type of the source has belongs to an embedded type of Kubernetes. */
  pathTo(type: Type | undefined, name: string, isMetadata: boolean): string[] {
    const fields = this.fieldsOf(type);
    if (!fields || fields.has(name)) return [name];
    const holder =
      this.#promoted(type, (each) => this.fieldsOf(each)?.has(name) ?? false) ??
      this.#promoted(type, (each) =>
        isMetadata
          ? (this.fieldsOf(each)?.has('ObjectMeta') ?? false)
          : (this.nameOf(each)?.package.startsWith('k8s.io/api/') ?? false),
      );
    return [...(holder ?? []), name];
  }

  /** A method's declaration, or its signature in an interface, and the embedded fields that lead to its receiver. */
  methodOf(type: Type | undefined, name: string): (Declaration & { path: string[] }) | undefined {
    let found: Declaration | undefined;
    const path = this.#promoted(type, (each) => {
      const named = this.nameOf(each);
      found = named && this.packages.get(named.package)?.methods.get(named.name)?.get(name);
      found ??= this.#signaturesOf(each).get(name);
      return found !== undefined;
    });
    return path && found && { unit: found.unit, node: found.node, path };
  }

  #signaturesOf(type: Type | undefined, depth = 0): Map<string, Declaration> {
    const under = this.underlying(type);
    if (under?.node.type !== 'interface_type' || depth > MOST_EMBEDDING) return new Map();
    return new Map(
      under.node.children.flatMap((node): [string, Declaration][] =>
        child(node, 'name') && child(node, 'parameters')
          ? [[textOf(under.unit, child(node, 'name')), { unit: under.unit, node }]]
          : [...this.#signaturesOf(typeAt(under, node), depth + 1)],
      ),
    );
  }

  implementersOf(type: Type): Type[] {
    return ensure(this.#implementers, this.underlying(type)?.node ?? type.node, () => {
      const wanted = [...this.#signaturesOf(type).keys()];
      return this.#linked.flatMap(({ path, types }) =>
        [...types].flatMap(([name, declared]) => {
          const own = typeAt(declared, child(declared.node, 'name'))!;
          const fits = !TEST_DOUBLE.test(`${path.split('/').at(-1)} ${name}`) && !this.isA(own, 'interface');
          return fits && wanted.every((method) => this.methodOf(own, method)) ? own : [];
        }),
      );
    });
  }
}

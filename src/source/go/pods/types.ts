import { ensure, memoize } from '../../../core/collections.js';
import type { Declaration, Package, Packages, TypeName, Unit } from '../packages.js';
import { child, childrenAs, perNode, type Syntax, textOf } from '../syntax.js';
import { type Type, typeAt } from './terms.js';

export interface Field {
  name: string;
  type: Type;
  isEmbedded: boolean;
  tag: string;
  /** The comments above it. */
  markers: string;
}

/** A method's declaration, or its signature in an interface, and the embedded fields that lead to its receiver. */
type Method = Declaration & { path: string[] };

/** What is known of a type, wherever one node writes it. */
interface Facts {
  name: TypeName | undefined;
  underlying: Type | undefined;
  fields: Map<string, Field> | undefined;
  /** Those that were asked for; null if it has none of the name. */
  methods: Map<string, Method | null> | undefined;
}

const MOST_EMBEDDING = 5;
const COLLECTIONS = /^(slice|array|implicit_length_array|map)_type$/;
const NODE_TYPES = { map: 'map_type', interface: 'interface_type', struct: 'struct_type' };
const TEST_DOUBLE = /mock|fake/i;

const fieldsIn = perNode((unit: Unit, struct) => {
  const fields = new Map<string, Field>();
  let end = struct.start;
  for (const field of struct.children[0]?.children ?? []) {
    const [node, markers] = [child(field, 'type'), unit.text.slice(end, field.start)];
    end = field.end;
    if (!node) continue;
    const names = childrenAs(field, 'name').map((name) => textOf(unit, name));
    const isEmbedded = names.length === 0;
    for (const name of isEmbedded ? [/(\w+)(\[.*)?$/s.exec(textOf(unit, node))?.[1] ?? ''] : names)
      fields.set(name, { name, type: { unit, node }, isEmbedded, tag: textOf(unit, child(field, 'tag')), markers });
  }
  return fields;
});

const embeddedAmong = memoize((fields: Map<string, Field>) =>
  [...fields.values()].filter(({ isEmbedded }) => isEmbedded),
);

/** What the declarations of a binary tell of its types. */
export class Types {
  readonly packages: Packages;
  readonly #linked: readonly Package[];
  readonly #facts = new Map<Syntax, Facts>();
  readonly #signatures = new Map<Syntax, Map<string, Declaration>>();
  readonly #implementers = new Map<Syntax, Type[]>();

  constructor(packages: Packages, linked: readonly Package[]) {
    this.packages = packages;
    this.#linked = linked;
  }

  #factsOf(type: Type): Facts {
    let facts = this.#facts.get(type.node);
    if (!facts) {
      const underlying = this.#below(type);
      const fields = underlying?.node.type === 'struct_type' ? fieldsIn(underlying.unit, underlying.node) : undefined;
      const name = this.packages.typeNamed(type.unit, type.node);
      this.#facts.set(type.node, (facts = { name, underlying, fields, methods: undefined }));
    }
    return facts;
  }

  nameOf(type: Type | undefined): TypeName | undefined {
    return type && this.#factsOf(type).name;
  }

  /** Where the source names a type. Two may share what they are made of, as with `type ClusterIssuer Issuer`. */
  declarationOf(type: Type): Declaration | undefined {
    return this.packages.declarationOf(this.nameOf(type));
  }

  /** What a type is made of, below its pointers and names. None if that is in another module. */
  underlying(type: Type | undefined): Type | undefined {
    return type && this.#factsOf(type).underlying;
  }

  #below(type: Type | undefined, depth = 0): Type | undefined {
    if (!type || depth > MOST_EMBEDDING) return undefined;
    if (type.node.type === 'pointer_type') return this.#below(typeAt(type, type.node.children[0]), depth + 1);
    const name = this.packages.typeNamed(type.unit, type.node);
    if (!name) return type;
    const declared = this.packages.declarationOf(name);
    return declared && this.#below(typeAt(declared, child(declared.node, 'type')), depth + 1);
  }

  isA(type: Type | undefined, kind: keyof typeof NODE_TYPES): boolean {
    return this.underlying(type)?.node.type === NODE_TYPES[kind];
  }

  elementOf(type: Type | undefined): Type | undefined {
    const under = this.underlying(type);
    return under && COLLECTIONS.test(under.node.type) ? typeAt(under, under.node.children.at(-1)) : undefined;
  }

  fieldsOf(type: Type | undefined): Map<string, Field> | undefined {
    return type && this.#factsOf(type).fields;
  }

  embeddedIn(type: Type | undefined): Field[] {
    const fields = this.fieldsOf(type);
    return fields ? embeddedAmong(fields) : [];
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

  methodOf(type: Type | undefined, name: string): Method | undefined {
    if (!type) return undefined;
    const known = (this.#factsOf(type).methods ??= new Map<string, Method | null>());
    return ensure(known, name, () => this.#findMethod(type, name) ?? null) ?? undefined;
  }

  #findMethod(type: Type, name: string): Method | undefined {
    let found: Declaration | undefined;
    const path = this.#promoted(type, (each) => {
      const named = this.nameOf(each);
      found = named && this.packages.get(named.package)?.methods.get(named.name)?.get(name);
      if (!found && this.isA(each, 'interface'))
        found = ensure(this.#signatures, this.underlying(each)!.node, () => this.#signaturesOf(each)).get(name);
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

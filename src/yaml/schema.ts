import { type LoadOptions, Schema, type State, Type } from 'js-yaml';
import { MAX_NESTING } from './limits.js';
import { MERGE_TAG, plainScalar, type Scalar, taggedScalar } from './scalars.js';

/** What js-yaml hands a listener. Its type declarations leave out the tag and the anchor, and that an alias has no kind. */
export interface ParserState extends Omit<State, 'kind'> {
  kind: string | null;
  tag: string | null;
  anchor: string | null;
  result: unknown;
}

export type Listener = (event: 'open' | 'close', state: ParserState) => void;

// An empty tag with `multi` matches every tag.
const ANY_TAG = '';

const schema = new Schema({
  implicit: [
    new Type(MERGE_TAG, { kind: 'scalar', resolve: (text) => text === '<<' }),
    new Type('plain', { kind: 'scalar', construct: plainScalar }),
  ],
  explicit: [
    new Type(ANY_TAG, {
      kind: 'scalar',
      multi: true,
      resolve: (text: Scalar, tag = '') => taggedScalar(String(text ?? ''), tag as string) !== undefined,
      construct: (text: Scalar, tag = '') => taggedScalar(String(text ?? ''), tag),
    }),
    new Type(ANY_TAG, { kind: 'sequence', multi: true }),
    new Type(ANY_TAG, { kind: 'mapping', multi: true }),
  ],
});

export function loadOptions(listener: Listener): LoadOptions {
  const options = {
    schema,
    // Lets the last of two equal keys win.
    json: true,
    // js-yaml also counts the scalar at the bottom, and a node that it first tries as a key.
    maxDepth: MAX_NESTING + 2,
    // MAX_ALIAS_EXPANSION bounds merges.
    maxTotalMergeKeys: -1,
    listener,
  };
  return options as LoadOptions;
}

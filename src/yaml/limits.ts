/** Levels of maps and lists in a document. Parsers and rules recurse, so this keeps them within the stack. */
export const MAX_NESTING = 200;

/** Characters that the aliases of one file may add, were they written out. */
export const MAX_ALIAS_EXPANSION = 32_000_000;

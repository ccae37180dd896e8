/** `${REPLICAS}`, `$PORT`, `{{ .Size }}`, `<port>`, `__PORT__`, `%PORT%`, `@PORT@`, `MEMORY_LIMIT` */
const PLACEHOLDER = /\$[{(A-Za-z_]|\{\{|^<.+>$|^(?:__|%|@)\w+(?:__|%|@)|^[A-Z]+(?:_[A-Z]+)+$/;

/** Programs and scripts also fill in a part of a name: `agent-NODE`, `agent-%s`, `agent-{node}`. */
const FILLED_PART = /[A-Z]{3}|[%{<@]/;

/** Whether another tool evidently fills the value in, so that the server never sees it. */
export function isPlaceholder(value: unknown): boolean {
  return typeof value === 'string' && PLACEHOLDER.test(value);
}

export function isUnfilledName(name: string): boolean {
  return isPlaceholder(name) || FILLED_PART.test(name);
}

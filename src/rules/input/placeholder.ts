/** `${REPLICAS}`, `$PORT`, `{{ .Size }}`, `<port>`, `__PORT__`, `%PORT%`, `@PORT@`, `MEMORY_LIMIT` */
const PLACEHOLDER = /\$[{(A-Za-z_]|\{\{|^<.+>$|^(?:__|%|@)\w+(?:__|%|@)|^[A-Z]+(?:_[A-Z]+)+$/;

/** Whether another tool evidently fills the value in, so that the server never sees it. */
export function isPlaceholder(value: unknown): boolean {
  return typeof value === 'string' && PLACEHOLDER.test(value);
}

/** A copy of plain data that has no unset fields. A string that was cut from a file's text would keep all of that in memory. */
export const detached = <T>(value: T): T => JSON.parse(JSON.stringify(value)) as T;

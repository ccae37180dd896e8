// The yardstick: js-yaml parses every YAML file under a folder. It prints the seconds spent in the parser alone.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll, YAMLException } from 'js-yaml';

const [folder] = process.argv.slice(2);
let milliseconds = 0;
for (const name of readdirSync(folder, { recursive: true }).filter((each) => /\.ya?ml$/.test(each))) {
  const text = readFileSync(join(folder, name), 'utf8');
  const start = performance.now();
  try {
    // Real bundles repeat keys, which only this option lets pass.
    loadAll(text, { json: true });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
  }
  milliseconds += performance.now() - start;
}
console.log(milliseconds / 1000);

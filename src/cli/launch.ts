#!/usr/bin/env node
// Compiling the program takes longer than judging a manifest does. So it is one script, and V8's bytecode for it is kept
// beside it, as Python keeps .pyc files. Node's own compile cache needs version 22.

/** The name of the script, which is all ASCII. It changes with the content. The build fills it in. */
declare const PROGRAM: string;

// Importing these would load all that they export lazily.
const fs = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const { fileURLToPath } = process.getBuiltinModule('node:url');
const { Script } = process.getBuiltinModule('node:vm');

const url = new URL(PROGRAM, import.meta.url);
const filename = fileURLToPath(url);
const command = process.argv[2];
const cache = `${filename}.${command === 'audit' ? 'audit' : 'check'}.${process.versions.v8}-${process.arch}.cache`;

/** Runs something on the cache, which may be missing or read-only without harm. */
function tryCache<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

function keepBytecode(): void {
  const draft = `${cache}.${process.pid}`;
  tryCache(() => {
    fs.writeFileSync(draft, script.createCachedData());
    fs.renameSync(draft, cache);
  });
  tryCache(() => fs.rmSync(draft, { force: true }));
}

const cachedData = tryCache(() => fs.readFileSync(cache));
const script = new Script(fs.readFileSync(filename, 'latin1'), { filename, cachedData });
// Only the functions that ran have bytecode, so each of the two main commands has its own.
if (!cachedData && (command === 'check' || command === 'audit')) process.once('exit', keepBytecode);
(script.runInThisContext() as (require: NodeJS.Require, url: string) => void)(createRequire(url), url.href);

export {};

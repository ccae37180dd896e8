// For `npm install -g git+…`, which is how pre-commit installs a hook, npm runs `prepare` without the build's tools.
import { execSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';

/** Without --install-links, npm links the global package to its temporary clone, deletes that, and reports success. */
function isDoomedLink() {
  // npm sets this while it prepares a package from git.
  if (!process.env._PACOTE_NO_PREPARE_) return false;
  const installed = join(execSync('npm root --global', { encoding: 'utf8' }).trim(), 'sccout');
  return existsSync(installed) && realpathSync(installed) === realpathSync('.');
}

if (isDoomedLink()) {
  console.error('To install sccout globally from git: npm pack git+URL && npm install --global sccout-*.tgz');
  process.exit(1);
}
if (!existsSync('node_modules/esbuild')) {
  execSync('npm ci --global=false --include=dev --ignore-scripts --no-audit --no-fund', { stdio: 'inherit' });
}

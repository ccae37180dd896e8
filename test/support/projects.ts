import { folderWith, sccout } from './files.js';

/** A program that deletes one kind of object, so that a finding on that kind shows who runs it. */
export const deleting = (resource: string, more = '') =>
  `package main
import "k8s.io/client-go/kubernetes"
${more}
func main() { kubernetes.NewForConfigOrDie(config).CoreV1().${resource}("a").Delete(ctx, "b", options) }
`;

export const MODULE = { 'go.mod': 'module example.com/acme/teapot\n' };

export const reportIn = (cwd: string, ...args: string[]) =>
  JSON.parse(sccout([...args, '--format', 'json'], { cwd }).stdout);

/** What `check .` finds and uses in a repository with these files. */
export function checked(files: Record<string, string>, ...flags: string[]) {
  const report = reportIn(folderWith(files), 'check', '.', ...flags);
  const faults = report.findings.filter(({ severity }) => severity !== 'note');
  return {
    ...report,
    used: report.installs.flatMap(({ discovered = [] }) => discovered),
    faults: faults.map(({ rule, subject }) => `${rule} ${subject ?? ''}`.trim()).sort(),
  };
}

import type { Container, PodSpec } from './pod.js';

/** A pod with only some of its init containers, and only the volumes that its containers then mount. */
export function specWith(spec: PodSpec, initContainers: Container[]): PodSpec {
  const mounts = [...initContainers, ...(spec.containers ?? [])].flatMap(({ volumeMounts }) => volumeMounts ?? []);
  const volumes = (spec.volumes ?? []).filter((volume) => mounts.some(({ name }) => name === volume.name));
  return { ...spec, initContainers, volumes };
}

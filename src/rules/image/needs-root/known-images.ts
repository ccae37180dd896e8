import { posix } from 'node:path';
import { type Image, isBelow } from '../../../core/image.js';
import { imageFor } from '../../../simulate/processes.js';
import { valueAt } from '../../../k8s/field-path.js';
import type { Container, WholeContainer } from '../../../k8s/pod.js';
import type { JudgedWorkload, Simulation } from '../../../simulate/simulation.js';

export interface RootImage {
  /** Matches `repository:tag`, without Docker Hub's host and `library/`. */
  name: RegExp;
  source: string;
  /** What it does that only root may, to follow "this image". */
  reason: string;
  /** A way to do without root. */
  otherwise: string;
  /** The command lines that still do it, beside the image's own. */
  commands?: RegExp;
  /** A volume at or above one of these paths shows that the manifest has seen to it. */
  unlessMounted?: readonly string[];
  /** What it uses of root's capabilities, if not just those with which it sets up files and changes to another user. */
  capabilities?: readonly string[];
  /** A setuid program does what needs root, unless no_new_privs is set. */
  mayEscalate?: true;
}

const ROOT_IMAGES: readonly RootImage[] = [
  {
    name: /(?:^|\/)kaniko-project\/executor:/,
    source: 'GoogleContainerTools/kaniko: deploy/Dockerfile, and issues 379 and 681',
    reason: 'unpacks the base image over its own root filesystem',
    otherwise: 'build with a BuildConfig or Buildah',
    commands: /^/,
    capabilities: ['CHOWN', 'FOWNER', 'DAC_OVERRIDE'],
  },
  {
    name: /^docker:(?!.*rootless).*\bdind\b/,
    source: 'docker-library/docker: dockerd-entrypoint.sh',
    reason: 'starts a Docker daemon, which also needs privileged: true',
    otherwise: 'build with a BuildConfig or Buildah',
    commands: /^(?:-|dockerd)/,
    capabilities: ['SYS_ADMIN'],
  },
  {
    name: /^(?:public\.ecr\.aws\/nginx\/)?nginx:/,
    source: 'docker-library/docs: nginx/content.md',
    reason: 'creates directories in /var/cache/nginx, which belongs to root',
    otherwise: 'use the image nginxinc/nginx-unprivileged, which listens on 8080',
    commands: /^nginx(?: -g daemon off;)?$/,
    unlessMounted: ['/etc/nginx/nginx.conf', '/var/cache/nginx/client_temp'],
  },
  {
    name: /^httpd:/,
    source: 'docker-library/httpd: 2.4/Dockerfile',
    reason: 'listens on port 80, and writes its PID to /usr/local/apache2/logs, which belongs to root',
    otherwise: 'use the image registry.access.redhat.com/ubi9/httpd-24, which listens on 8080',
    commands: /^httpd-foreground$/,
    capabilities: ['SETUID', 'SETGID', 'NET_BIND_SERVICE'],
    unlessMounted: ['/usr/local/apache2/conf/httpd.conf', '/usr/local/apache2/logs'],
  },
  {
    name: /^(?:(?:lscr|ghcr)\.io\/)?linuxserver\/(?!ffmpeg:|socket-proxy:|docker-compose:|yq:)/,
    source: 'linuxserver/docker-documentation: docs/misc/non-root.md',
    reason: 'starts s6-overlay, which must own /run',
    otherwise: "use the application's own image",
    unlessMounted: ['/run'],
    mayEscalate: true,
  },
  {
    name: /^gitlab\/gitlab-[ce]e:/,
    source: 'gitlabhq/omnibus-gitlab: docker/assets/wrapper',
    reason: 'sets up its services in /opt/gitlab, and runs gitlab-ctl reconfigure',
    otherwise: 'install the GitLab Operator',
  },
  {
    name: /^atmoz\/sftp:/,
    source: 'atmoz/sftp: files/entrypoint',
    reason: 'adds users, writes host keys to /etc/ssh, and starts sshd',
    otherwise: 'use an SFTP server that runs as any user',
    commands: /^[^\s:]+:/,
  },
];

const DOCKER_HUB = /^(?:(?:(?:index|registry-1)\.)?docker\.io\/|mirror\.gcr\.io\/)?(?:(?:.*\/)?library\/)?/;
const TRIGGERS = ['image.openshift.io/triggers', 'alpha.image.policy.openshift.io/resolve-names'];

/** A short name such as `nginx` may stand for an ImageStream, and OpenShift's own streams of these names need no root. */
function mayBeStream({ manifests }: Simulation, { manifest, pod }: JudgedWorkload, name: string): boolean {
  const [repository, tag = ''] = name.split(':');
  const annotations = { ...manifest.object.metadata.annotations, ...pod.object.metadata.annotations };
  return (
    /ubi\d|el\d/.test(tag) ||
    TRIGGERS.some((key) => key in annotations) ||
    JSON.stringify(valueAt(manifest.object, ['spec', 'triggers']) ?? '').includes('ImageChange') ||
    manifests.some(({ object }) => object.kind === 'ImageStream' && object.metadata.name === repository)
  );
}

function isChangedIn({ files, directories }: Image, path: string): boolean {
  const changes = (each: string): boolean => {
    const entry = files.get(each) ?? directories.get(each);
    return entry !== undefined && (entry.at !== undefined || entry.knownBits === 0);
  };
  return [path, posix.dirname(path), posix.dirname(posix.dirname(path))].some(changes);
}

/** What is known of a container whose image needs root, unless its manifest evidently works around that. */
export function rootImageOf(
  simulation: Simulation,
  workload: JudgedWorkload,
  container: Container,
): RootImage | undefined {
  const { command, args, volumeMounts = [] } = container as WholeContainer;
  // What holds for an image holds for a Dockerfile on top of it, unless that changes the same paths or the command.
  const built = imageFor(simulation.expanded.settings.images ?? [], container);
  const image = built?.base ?? container.image;
  const given = String(image).replace(/@.*/, '').replace(DOCKER_HUB, '');
  const name = /:[^/]*$/.test(given) ? given : `${given}:latest`;
  const known = ROOT_IMAGES.find((row) => row.name.test(name));
  if (!known || (!built?.base && !String(image).includes('/') && mayBeStream(simulation, workload, name)))
    return undefined;
  const line = [
    command ?? (built?.base ? built.entrypoint : []),
    args ?? (built?.base && !command ? built.command : []),
  ]
    .flat()
    .join(' ');
  const isMounted = (path: string): boolean =>
    volumeMounts.some(({ mountPath }) => isBelow(path, posix.resolve('/', String(mountPath)))) ||
    Boolean(built?.base && isChangedIn(built, path));
  return (line === '' || known.commands?.test(line)) && !known.unlessMounted?.some(isMounted) ? known : undefined;
}

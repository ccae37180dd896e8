import { join } from 'node:path';
import type { Image, NamedImage } from '../../core/image.js';
import type { InputError } from '../../core/install.js';
import { collect, TooLarge } from '../../host/archive/bytes.js';
import { compressionOf } from '../../host/archive/compression.js';
import { isTarHeader } from '../../host/archive/tar.js';
import { diskProblem, readText } from '../../host/file-text.js';
import { host } from '../../host/host.js';
import { nameOfPath } from '../../host/paths.js';
import { readImageArchive } from './archive.js';
import { builtImage } from './built-image.js';
import { MAX_DOCKERFILE_BYTES, readDockerfile } from './dockerfile.js';
import { contextBeside } from './dockerfile/context.js';

/** `NAME=PATH`, unless the whole of it is a path. */
function splitImageOption(text: string): { name?: string; path: string } {
  const split = text.indexOf('=');
  return split > 0 && !host().exists(text)
    ? { name: text.slice(0, split), path: text.slice(split + 1) }
    : { path: text };
}

export async function isArchive(path: string): Promise<boolean> {
  const head = await collect(host().stream(path, 512));
  return isTarHeader(head) || compressionOf(head) !== undefined;
}

/** `name` is what reports call it. */
export async function readBuiltImage(name: string, path: string, isFolder: boolean): Promise<Image> {
  const { config, root } = await readImageArchive(path, isFolder);
  return builtImage(name, config, root);
}

export async function loadImage(given: string): Promise<Image | InputError> {
  const file = nameOfPath(given);
  try {
    const stats = host().stat(given);
    const isFolder = stats.isDirectory();
    if (!isFolder && !stats.isFile()) return { file, message: 'it is a pipe or a device', help: 'save it to a file' };
    const recipe =
      isFolder &&
      !host().exists(join(given, 'oci-layout')) &&
      ['Containerfile', 'Dockerfile'].map((name) => join(given, name)).find((path) => host().exists(path));
    if (recipe) return await loadImage(recipe);
    if (isFolder || (await isArchive(given))) return await readBuiltImage(file, given, isFolder);
    const text = await readText(file, given, { maxBytes: MAX_DOCKERFILE_BYTES });
    if (typeof text === 'string') return readDockerfile(file, text, contextBeside(given));
    return {
      file,
      message: `it is no tar archive, plain or with gzip or zstd; and as a Dockerfile, ${text.message}`,
      help: 'give a Dockerfile in UTF-8, an OCI layout, or the output of "podman save"',
    };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall) return diskProblem(file, error);
    const { message } = error as Error;
    if (error instanceof TooLarge) return { file, message, help: 'give its Dockerfile in its place' };
    return { file, message, help: 'save the image again, alone, with "podman save", "docker save" or "skopeo copy"' };
  }
}

/** Reads each `[NAME=]PATH`: a Dockerfile, an OCI layout, or an image tarball. Nothing is unpacked to disk. */
export async function loadImages(
  options: readonly string[],
): Promise<{ images: NamedImage[]; problems: InputError[] }> {
  const [images, problems] = [[] as NamedImage[], [] as InputError[]];
  for (const { name, path } of options.map(splitImageOption)) {
    const image = await loadImage(path);
    if ('message' in image) problems.push(image);
    else images.push({ name, image });
  }
  return { images, problems };
}

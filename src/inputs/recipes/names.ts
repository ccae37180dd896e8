import { posix } from 'node:path';

export const DOCKERFILE =
  /^(?:Docker|Container)file(?:[._-](?!.*dockerignore)[\w.-]+)?$|\.(?:[Dd]ocker|[Cc]ontainer)file$/;

export const isInFolder = (name: string, folder: string): boolean => !posix.relative(folder, name).startsWith('..');

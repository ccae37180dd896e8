export const DOCKERFILE =
  /^(?:Docker|Container)file(?:[._-](?!.*dockerignore)[\w.-]+)?$|\.(?:[Dd]ocker|[Cc]ontainer)file$/;
